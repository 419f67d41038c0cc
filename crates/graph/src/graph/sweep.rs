//! Parallel sweeps over all objects, in index order so that every column is read in sequence.

use std::ops::Range;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

use rayon::prelude::*;

use crate::{ClassIndex, Graph, ObjectIndex};

/// The objects that one task takes.
const SWEEP_OBJECTS: usize = 1 << 15;

impl Graph {
    /// All rows, in ranges that start at multiples of 64.
    pub fn sweep(&self) -> impl IndexedParallelIterator<Item = Range<usize>> {
        (0..self.rows()).into_par_iter().step_by(SWEEP_OBJECTS).map(|start| self.range_from(start))
    }

    /// The same with exactly one state for each thread, for states that are large. Returns the states.
    pub fn sweep_with<S: Send>(
        &self,
        new: impl Fn() -> S + Sync,
        visit: impl Fn(&mut S, Range<usize>) + Sync,
    ) -> Vec<S> {
        let next = AtomicUsize::new(0);
        rayon::broadcast(|_| {
            let mut state = new();
            while let start = next.fetch_add(SWEEP_OBJECTS, Relaxed)
                && start < self.rows()
            {
                visit(&mut state, self.range_from(start));
            }
            state
        })
    }

    fn range_from(&self, start: usize) -> Range<usize> {
        start..self.rows().min(start + SWEEP_OBJECTS)
    }

    /// The objects of one class in one of a sweep's ranges, live or not.
    #[inline]
    pub fn of_class(&self, rows: Range<usize>, class: ClassIndex) -> impl Iterator<Item = ObjectIndex> {
        rows.map(|row| ObjectIndex(row as u32)).filter(move |&object| self.class_of(object) == class)
    }

    /// A bit for each row, set where `wanted` accepts its class. A sweep skips 64 other objects at a time by it.
    pub fn bits_by_class(&self, wanted: impl Fn(ClassIndex) -> bool) -> Vec<u64> {
        let wanted: Vec<_> = self.dump.classes.iter().map(|(class, _)| wanted(class)).collect();
        let word = |(word, low): (usize, &[u16])| {
            if self.columns.classes_high.is_empty() {
                return low.iter().rev().fold(0, |bits, &class| bits << 1 | u64::from(wanted[usize::from(class)]));
            }
            let classes = (word * 64..word * 64 + low.len()).map(|row| self.class_of(ObjectIndex(row as u32)));
            classes.rev().fold(0, |bits, class| bits << 1 | u64::from(wanted[usize::from(class)]))
        };
        self.columns.classes_low.par_chunks(64).enumerate().map(word).collect()
    }
}
