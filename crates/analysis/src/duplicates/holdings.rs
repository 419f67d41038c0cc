//! Sweeps the live objects for references to Strings, and boils them down to who holds what.

use std::sync::Mutex;

use heapfold_graph::parallel::{Bits, Buckets};
use heapfold_graph::{ObjectIndex, Strings, Text, Value};
use rayon::prelude::*;

use super::collector::Collector;
use super::wiping::Spread;
use crate::LiveHeap;
use crate::owners::Owners;

/// An owner's place among the names of those that hold Strings, which are sorted.
pub type OwnerId = u32;

/// Strings of one value that one owner holds. Sorting gathers a value, within it an array, within that a String.
///
/// Most Strings have one referrer and an array of their own. Those are only counted, with `array` and `string` null.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(super) struct Hold {
    pub value: Value,
    /// The array, if it or the String has several referrers.
    pub array: ObjectIndex,
    /// The String, if it has several referrers.
    pub string: ObjectIndex,
    pub owner: OwnerId,
    pub is_utf16: bool,
}

/// A [`Hold`], and the number of references that are like it.
#[derive(Clone, Copy, Debug)]
pub(super) struct Holding {
    pub hold: Hold,
    pub references: u32,
}

/// Everything that the sweep found.
pub(super) struct Holdings {
    pub owner_names: Vec<String>,
    /// Each bucket is sorted, and has all the holdings of its values.
    pub buckets: Vec<Vec<Holding>>,
    /// For each owner, the Strings with one referrer whose value is in no other array. They need no holding.
    pub lone_strings: Vec<u64>,
    /// The texts of those, as far as an owner has few enough for an enum.
    pub first_lone_texts: Vec<(OwnerId, Text)>,
    pub lone_array_bytes: u64,
    pub lone_spread: Spread,
    /// The arrays that are never freed, because something other than a whole String holds them too.
    pub pinned: Bits,
    /// The live Strings, those with no array included.
    pub strings: u64,
}

impl Holdings {
    pub fn collect(heap: &LiveHeap, strings: &Strings, owners: &Owners) -> Self {
        let (graph, liveness) = (&heap.graph, &heap.liveness);
        let (pinned, names) = (Bits::new(graph.rows()), Mutex::default());
        let new_collector = || Collector::new(heap, strings, owners, &pinned, &names);

        let (string_bits, holders) = (strings.bits(), strings.other_holder_bits());
        let mut collectors = graph.sweep_with(new_collector, |collector, rows| {
            for holder in liveness.among(rows.clone(), |word| holders[word]) {
                owners.for_each_held(holder, |target, owner| collector.reference(target, owner));
            }
            collector.live_strings += liveness.among(rows.clone(), |word| string_bits[word]).count() as u64;
            for string in liveness.unreferred_among(rows, |word| string_bits[word]) {
                collector.reference(string, owners.nothing());
            }
        });
        owners.roots().for_each(|(target, owner)| collectors[0].reference(target, owner));
        collectors.par_iter_mut().for_each(Collector::flush);
        let shared = collectors.iter_mut().map(|collector| std::mem::replace(&mut collector.shared, Buckets::new(0)));
        let shared = Mutex::new(Buckets::merge(shared).collect::<Vec<_>>());
        let next_bucket = || shared.lock().expect("no thread panics with the lock").pop();
        collectors
            .par_iter_mut()
            .for_each(|collector| std::iter::from_fn(next_bucket).for_each(|bucket| collector.resolve(bucket)));

        let mut names: Vec<(String, OwnerId)> =
            std::mem::take(&mut *names.lock().expect("no thread panics with the lock")).into_iter().collect();
        names.sort_unstable();
        let mut sorted_id = vec![0; names.len()];
        (0..).zip(&names).for_each(|(sorted, &(_, met))| sorted_id[met as usize] = sorted);

        let (mut lone_strings, mut lone_array_bytes, mut lone_spread, mut live_strings) =
            (vec![0; names.len()], 0, Spread::default(), 0);
        for collector in &collectors {
            sorted_id.iter().zip(&collector.lone_strings).for_each(|(&id, count)| lone_strings[id as usize] += count);
            lone_array_bytes += collector.lone_array_bytes;
            lone_spread.merge(collector.lone_spread);
            live_strings += collector.live_strings;
        }
        let lone_texts = collectors.iter().flat_map(|collector| &collector.first_lone_texts);
        let first_lone_texts = lone_texts.map(|&(owner, text)| (sorted_id[owner as usize], text)).collect();
        let buckets = Buckets::merge(collectors.into_iter().map(|collector| collector.buckets));
        let buckets = buckets.map(|parts| sort_and_merge(parts, &sorted_id)).collect();
        let owner_names = names.into_iter().map(|(name, _)| name).collect();
        Self {
            owner_names,
            buckets,
            lone_strings,
            first_lone_texts,
            lone_array_bytes,
            lone_spread,
            pinned,
            strings: live_strings,
        }
    }

    /// Each value's holdings, a bucket to a task.
    pub fn values(&self) -> impl ParallelIterator<Item = impl Iterator<Item = &[Holding]>> {
        self.buckets.par_iter().map(|bucket| bucket.chunk_by(|a, b| a.hold.value == b.hold.value))
    }
}

fn sort_and_merge(parts: Vec<Vec<Holding>>, sorted_id: &[OwnerId]) -> Vec<Holding> {
    let mut holdings = parts.concat();
    drop(parts);
    holdings.iter_mut().for_each(|holding| holding.hold.owner = sorted_id[holding.hold.owner as usize]);
    holdings.sort_unstable_by_key(|holding| holding.hold);
    holdings.dedup_by(|later, kept| {
        let is_same = later.hold == kept.hold;
        kept.references = kept.references.saturating_add(if is_same { later.references } else { 0 });
        is_same
    });
    holdings.shrink_to_fit();
    holdings
}
