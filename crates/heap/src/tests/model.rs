//! Random operations and collector steps on a manual heap, against plain `String`s.

use std::collections::HashSet;

use proptest::prelude::*;
use proptest::sample::{Index, select};
use proptest::test_runner::RngSeed;

use super::{assert_empties, tiny_regions, value};
use crate::{Heap, Str};

const UNLIMITED: usize = 1 << 20;

#[derive(Clone, Debug)]
enum Operation {
    Alloc {
        first_value: usize,
        values: usize,
    },
    Intern(usize),
    Clone(Index),
    Drop(Index),
    /// Keeps one string in this many, which leaves regions sparse.
    Thin(usize),
    CollectYoung,
    DrainOneSpan,
    Drain,
    SweepSteps(usize),
    CollectOld,
}

fn operation() -> impl Strategy<Value = Operation> {
    prop_oneof![
        6 => (0..300usize, 1..60usize).prop_map(|(first_value, values)| Operation::Alloc { first_value, values }),
        3 => (0..16usize).prop_map(Operation::Intern),
        2 => any::<Index>().prop_map(Operation::Clone),
        3 => any::<Index>().prop_map(Operation::Drop),
        2 => (2..6usize).prop_map(Operation::Thin),
        6 => Just(Operation::CollectYoung),
        2 => Just(Operation::DrainOneSpan),
        3 => Just(Operation::Drain),
        6 => (1..12usize).prop_map(Operation::SweepSteps),
        1 => Just(Operation::CollectOld),
    ]
}

/// One allocation, while it has handles.
struct Identity {
    text: String,
    handles: Vec<Str>,
    is_interned: bool,
    age: u8,
    is_old: bool,
}

struct Model {
    live: Vec<Identity>,
    heap: Heap,
    inspected: u64,
}

impl Model {
    fn add(&mut self, text: String, handle: Str, is_interned: bool) {
        assert!(self.live.iter().all(|other| !other.handles[0].same(&handle)));
        self.live.push(Identity { text, handles: vec![handle], is_interned, age: 0, is_old: false });
    }

    fn intern(&mut self, text: String) {
        let handle = self.heap.intern(&text);
        match self.live.iter_mut().find(|identity| identity.is_interned && identity.text == text) {
            Some(identity) => identity.handles.push(handle),
            None => self.add(text, handle, true),
        }
    }

    fn apply(&mut self, operation: &Operation) {
        let heap = &self.heap.shared;
        match *operation {
            Operation::Alloc { first_value, values } => {
                for text in (first_value..first_value + values).map(value) {
                    self.add(text.clone(), self.heap.alloc(&text), false);
                }
            }
            Operation::Intern(n) => self.intern(value(n)),
            Operation::Clone(_) | Operation::Drop(_) if self.live.is_empty() => {}
            Operation::Clone(index) => index.get_mut(&mut self.live).handles.extend_from_within(..1),
            Operation::Drop(index) => _ = index.get_mut(&mut self.live).handles.pop(),
            Operation::Thin(keep_one_in) => self.live = self.live.drain(..).step_by(keep_one_in).collect(),
            Operation::CollectYoung => {
                self.heap.collect_young();
                self.live.iter_mut().for_each(|identity| identity.age += 1);
            }
            Operation::DrainOneSpan => _ = heap.with_mover(|mover| mover.drain_span(heap, |_| {})),
            Operation::Drain => self.heap.drain(),
            Operation::SweepSteps(steps) => {
                (0..steps).for_each(|_| _ = heap.with_mover(|mover| mover.advance_sweep(heap)))
            }
            Operation::CollectOld => self.heap.collect_old(),
        }
        self.live.retain(|identity| !identity.handles.is_empty());
    }

    fn check_texts_and_identities(&self) {
        for Identity { text, handles, .. } in &self.live {
            assert!(
                handles.iter().all(|handle| handle == text && handle.same(&handles[0])),
                "{handles:?} is not {text}"
            );
        }
    }

    /// A string is inspected once: never before either arm of the rule applies, and always at the next drain after.
    fn check_candidate_rule(&mut self, has_drained: bool) {
        let settings = &self.heap.shared.settings;
        let earliest_age = if settings.survivor_bytes == UNLIMITED { settings.age_threshold } else { 1 };
        let latest_age = if settings.survivor_bytes == 0 { 1 } else { settings.age_threshold };
        for identity in &mut self.live {
            let is_old = self.heap.shared.mover.lock().is_old(identity.handles[0].0.slot());
            if is_old {
                assert!(identity.age >= earliest_age);
            } else {
                assert!(!identity.is_old && !(has_drained && identity.age >= latest_age));
            }
            self.inspected += u64::from(is_old && !identity.is_old);
            identity.is_old = is_old;
        }
        let total = self.heap.stats().total;
        assert_eq!(total.inspected, self.inspected);
        if earliest_age == latest_age {
            assert_eq!(total.promoted_early, if latest_age < settings.age_threshold { self.inspected } else { 0 });
        }
    }

    fn check_table_is_weak(&self) {
        let old = || self.live.iter().filter(|identity| identity.is_old);
        let stats = self.heap.stats();
        assert_eq!(stats.old_strings, old().count() as u64);
        assert_eq!(stats.table_entries, old().map(|identity| &identity.text).collect::<HashSet<_>>().len() as u64);
        assert_eq!(stats.table_entries, stats.total.inspected - stats.total.deduplicated - stats.total.deleted);
    }
}

proptest! {
    #![proptest_config(ProptestConfig {
        cases: 100, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..ProptestConfig::default()
    })]

    #[test]
    fn the_heap_behaves_like_plain_strings(
        age_threshold in 1..5u8,
        survivor_bytes in select(&[0, 1500, UNLIMITED]),
        hash_mask in select(&[0, 0x8000_0007, u32::MAX]),
        operations in prop::collection::vec(operation(), 0..120),
    ) {
        let mut builder = tiny_regions(512).manual().age_threshold(age_threshold).survivor_bytes(survivor_bytes);
        builder.0.hash_mask = hash_mask;
        let mut model = Model { live: Vec::new(), heap: builder.build(), inspected: 0 };
        for operation in &operations {
            model.apply(operation);
            model.heap.shared.mover.lock().check_invariants(&model.heap.shared);
            model.check_texts_and_identities();
            model.check_candidate_rule(matches!(operation, Operation::Drain));
            if matches!(operation, Operation::CollectOld) {
                model.check_table_is_weak();
            }
        }
        model.live.clear();
        assert_empties(&model.heap);
    }
}
