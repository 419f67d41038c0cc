//! Makes each String fix on random heaps, weighs what is then reachable, and compares that with the prediction.

use std::collections::BTreeSet;

use heapfold_dump_builder::HeapBuilder;
use proptest::prelude::*;
use proptest::test_runner::RngSeed;

use crate::support::dumps::Saved;
use crate::support::json;

const OWNERS: [&str; 3] = ["A.name", "B.name", "C.name"];
const TEXTS: usize = 3;

/// Each array's text, each String's array, each reference's owner and String, and the arrays held by others too.
#[derive(Clone, Debug)]
struct Heap {
    arrays: Vec<usize>,
    strings: Vec<usize>,
    references: Vec<(usize, usize)>,
    held_arrays: Vec<usize>,
}

fn heaps() -> impl Strategy<Value = Heap> {
    use prop::collection::vec;
    let parts =
        (vec(0..TEXTS, 12), vec(0..12usize, 16), vec((0..OWNERS.len(), 0..16usize), 1..24), vec(0..12usize, 0..3));
    parts.prop_map(|(arrays, strings, references, held_arrays)| Heap { arrays, strings, references, held_arrays })
}

impl Heap {
    fn live_strings(&self) -> BTreeSet<usize> {
        self.references.iter().map(|&(_, string)| string).collect()
    }

    fn bytes(&self) -> i64 {
        let strings = self.live_strings();
        let arrays: BTreeSet<_> =
            strings.iter().map(|&string| &self.strings[string]).chain(&self.held_arrays).collect();
        (24 * strings.len() + arrays.iter().map(|&&array| 24 + 8 * self.arrays[array]).sum::<usize>()) as i64
    }

    fn text(&self, string: usize) -> usize {
        self.arrays[self.strings[string]]
    }

    /// Points the owners' references at one String of each text, the one that frees the most.
    fn interned(&self, owners: &[usize]) -> Self {
        (0..TEXTS).fold(self.clone(), |heap, text| {
            let is_fixed = |&(owner, string): &(usize, usize)| owners.contains(&owner) && heap.text(string) == text;
            let keeping = |&(_, kept): &(usize, usize)| {
                let references = heap.references.iter().map(|old| (old.0, if is_fixed(old) { kept } else { old.1 }));
                Self { references: references.collect(), ..heap.clone() }
            };
            heap.references
                .iter()
                .filter(|old| is_fixed(old))
                .map(keeping)
                .min_by_key(Self::bytes)
                .unwrap_or(heap.clone())
        })
    }

    /// Points the Strings of each text at one of their arrays likewise.
    fn deduplicated(&self) -> Self {
        (0..TEXTS).fold(self.clone(), |heap, text| {
            let keeping = |kept: usize| {
                let strings =
                    heap.strings.iter().map(|&old| if heap.arrays[old] == text { heap.strings[kept] } else { old });
                Self { strings: strings.collect(), ..heap.clone() }
            };
            let strings = heap.live_strings().into_iter().filter(|&string| heap.text(string) == text);
            strings.map(keeping).min_by_key(Self::bytes).unwrap_or(heap.clone())
        })
    }

    fn dump(&self) -> Saved {
        let mut dump = HeapBuilder::jdk(21);
        let text = |text: usize| "x".repeat(8 + 8 * text);
        let arrays: Vec<_> = self.arrays.iter().map(|&array| dump.text_array(&text(array))).collect();
        let strings: Vec<_> =
            self.strings.iter().map(|&at| dump.string_on(arrays[at], &text(self.arrays[at]), 0)).collect();
        for &(owner, string) in &self.references {
            let class = dump.class_with_references(&OWNERS[owner][..1], &["name"]);
            let object = dump.instance(class, &[strings[string]]);
            dump.root(object);
        }
        self.held_arrays.iter().for_each(|&array| dump.root(arrays[array]));
        // Enough garbage that none of it is taken to be held by the JVM.
        dump.string(&"x".repeat(200));
        Saved::new(dump.bytes())
    }
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 100, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Default::default() })]

    #[test]
    fn each_fix_frees_what_was_predicted(heap in heaps()) {
        let (dump, saved) = (heap.dump(), |fixed: Heap| heap.bytes() - fixed.bytes());
        let summary = json([dump.path()]);
        let fields = summary["fields"].as_array().unwrap();
        prop_assert_eq!(&summary["flag"]["heap_saved_bytes"], saved(heap.deduplicated()));
        prop_assert_eq!(fields.iter().map(|row| row["flag_bytes"].as_i64().unwrap()).sum::<i64>(), saved(heap.deduplicated()));

        let mut present = Vec::new();
        for (owner, name) in OWNERS.iter().enumerate() {
            if let Some(row) = fields.iter().find(|row| row["owner"] == *name) {
                prop_assert_eq!(&row["intern_bytes"], saved(heap.interned(&[owner])));
                present.push(owner);
            }
        }
        present.truncate(2);
        let options = || ["whatif", dump.path()].into_iter().chain(present.iter().flat_map(|&owner| ["--intern", OWNERS[owner]]));
        prop_assert_eq!(&json(options())["heap_saved_bytes"], saved(heap.interned(&present)));
        // Where something else holds an array, one array more or less stays, by which String the interner meets first.
        if heap.held_arrays.is_empty() {
            let with_flag = json(options().chain(["--flag"]));
            prop_assert_eq!(&with_flag["heap_saved_bytes"], saved(heap.interned(&present).deduplicated()));
        }
    }
}
