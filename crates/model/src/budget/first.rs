//! A first budget, from the figures of a dump.

use std::cmp::Reverse;

use super::{BUDGET_VERSION, Budget, ClassBudget, FieldBudget, Growth, Size};
use crate::check::{Figures, Measure};
use crate::generated::stable_name;

/// The most classes, and the most owners, that a first budget names.
const MAX_NAMED: usize = 10;

/// A figure under this share of the heap, in thousandths, varies too much from run to run to get a limit.
const MIN_NAMED_PER_MILLE: u64 = 5;

impl Budget {
    /// Limits on the heap, its duplicates, and its largest classes and owners, each with headroom.
    pub fn around(figures: &Figures, headroom: Growth) -> Self {
        let size = |figure| Size(round_up(headroom.added_to(figure)));
        let heap_bytes = figures.get(&Measure::HeapBytes.of_heap());
        let least = heap_bytes.unwrap_or(0) / 1000 * MIN_NAMED_PER_MILLE;
        let largest = |measure| {
            // The next run may know a generated class or a root by another name.
            let is_lasting = |name: &str| !name.starts_with('<') && stable_name(name) == name;
            let named = figures.named(measure).filter(|&(name, figure)| figure > least && is_lasting(name));
            let mut named: Vec<_> = named.collect();
            named.sort_by_key(|&(_, figure)| Reverse(figure));
            named.into_iter().take(MAX_NAMED).map(|(name, figure)| (name.to_owned(), Some(size(figure))))
        };
        let class = |(name, max_bytes)| ClassBudget { name, max_instances: None, max_bytes };
        let field = |(owner, max_duplicate_bytes)| FieldBudget { owner, max_duplicate_bytes };
        Self {
            schema: Some(BUDGET_VERSION),
            max_heap_bytes: heap_bytes.map(size),
            max_duplicate_bytes: figures.get(&Measure::DuplicateBytes.of_heap()).map(|bytes| size(bytes.max(least))),
            max_growth: None,
            classes: largest(Measure::ClassBytes).map(class).collect(),
            fields: largest(Measure::FieldDuplicateBytes).map(field).collect(),
        }
    }
}

/// The next whole number of KiB, or of a larger unit where that adds under 2%.
fn round_up(bytes: u64) -> u64 {
    let unit = 1 << ((bytes / 64).max(1024).ilog2() / 10 * 10);
    bytes.min(1 << 62).next_multiple_of(unit)
}
