//! Checks the crate's invariants from scratch, for tests. No thread may be allocating.

use std::collections::{HashMap, HashSet};

use super::Mover;
use crate::memory::{Address, Slot};
use crate::shared::Shared;

impl Mover {
    pub fn is_old(&self, slot: Slot<'_>) -> bool {
        self.old.locate(slot.body().unwrap()).is_some()
    }

    pub fn check_invariants(&self, heap: &Shared) {
        let mut sharers = HashMap::<Address, u32>::new();
        let mut young = HashMap::new();
        for slot in heap.pages.all_slots_in_use() {
            let named = slot.body().unwrap();
            match self.old.locate(named) {
                Some(body) => *sharers.entry(body).or_default() += 1,
                None => assert!(young.insert(named, slot.address).is_none(), "a young body is shared"),
            }
        }
        self.check_young_space(heap, &young);
        self.check_old_space(heap, &sharers);
    }

    fn check_young_space(&self, heap: &Shared, slots_by_body: &HashMap<Address, Address>) {
        let eden = heap.nursery.uncollected_spans();
        let strings = eden.iter().chain(self.young.spans()).flat_map(|span| span.strings());
        let links: Vec<_> = strings.map(|(body, slot)| (body.address, slot.address)).collect();
        assert_eq!(links.len(), slots_by_body.len(), "a young body is in no span, or in two");
        assert_eq!(&links.into_iter().collect::<HashMap<_, _>>(), slots_by_body);
    }

    fn check_old_space(&self, heap: &Shared, sharers: &HashMap<Address, u32>) {
        let mut counts = HashMap::new();
        let mut texts = HashSet::new();
        for (region, live_bytes) in self.old.settled_regions() {
            let span = region.span_from(0);
            let live: Vec<_> = span.bodies().filter(|body| body.link() > 0).collect();
            assert!(!live.is_empty(), "an empty region was kept");
            assert_eq!(live.iter().map(|body| body.size()).sum::<usize>(), live_bytes);
            for body in live {
                assert!(texts.insert(body.bytes().to_vec()), "two old bodies are equal");
                assert!(self.old.table().contains(heap.hash(body.bytes()), body.address));
                counts.insert(body.address, body.link());
            }
        }
        assert_eq!(&counts, sharers);
        assert_eq!(self.old.table().len(), counts.len());
        assert_eq!(self.old.strings(), counts.values().map(|&count| u64::from(count)).sum::<u64>());
    }
}
