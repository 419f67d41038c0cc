//! Reads chosen objects again. The index keeps no heap contents, so this is the only way to them.

use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

use hashbrown::{HashMap, HashSet};
use heapfold_hprof::{Array, Instance, ObjectId, Piece, Reader, Visitor};

use super::survey::IdRange;
use crate::Error;

/// The raw field values or elements of objects, by id.
pub type Fetched = HashMap<ObjectId, Vec<u8>>;

pub(super) fn fetch(
    reader: &Reader,
    id_ranges: &[IdRange],
    mut ids: Vec<ObjectId>,
    max_bytes: usize,
) -> Result<Fetched, Error> {
    ids.sort_unstable();
    let wanted: HashSet<_> = ids.iter().copied().collect();
    let missing = AtomicUsize::new(wanted.len());
    let may_hold_one = |block: usize| {
        let IdRange { low, high } = id_ranges[block];
        ids.get(ids.partition_point(|id| id.0 < low)).is_some_and(|id| id.0 <= high)
    };
    let fetchers = reader.scan(may_hold_one, || Fetcher {
        wanted: &wanted,
        missing: &missing,
        max_bytes,
        found: Fetched::new(),
    })?;
    Ok(fetchers.into_iter().flat_map(|fetcher| fetcher.found).collect())
}

struct Fetcher<'a> {
    wanted: &'a HashSet<ObjectId>,
    missing: &'a AtomicUsize,
    max_bytes: usize,
    found: Fetched,
}

impl Fetcher<'_> {
    #[inline]
    fn keep(&mut self, id: ObjectId, bytes: &[u8], is_last: bool) {
        if self.wanted.contains(&id) {
            let kept = self.found.entry(id).or_default();
            kept.extend_from_slice(&bytes[..bytes.len().min(self.max_bytes - kept.len())]);
            self.missing.update(Relaxed, Relaxed, |missing| missing.saturating_sub(is_last.into()));
        }
    }
}

impl Visitor for Fetcher<'_> {
    fn instance(&mut self, instance: Instance) {
        self.keep(instance.id, instance.fields.bytes, true);
    }

    fn array(&mut self, array: Array, piece: Piece) {
        self.keep(array.id, piece.elements.bytes, piece.is_last);
    }

    fn reads(&self, array: &Array) -> bool {
        self.wanted.contains(&array.id)
    }

    fn is_done(&self) -> bool {
        self.missing.load(Relaxed) == 0
    }
}
