//! The live heap as another JVM would hold it.

use heapfold_graph::parallel::Bits;
use heapfold_graph::{ObjectIndex, Sizes, Text};
use heapfold_layout::Jvm;
use rayon::prelude::*;

use crate::duplicates::Duplicates;

/// The first release in which compact headers are a product feature (JEP 519).
const COMPACT_HEADERS_JDK: u32 = 25;

/// The same objects in some JVM.
pub(super) struct Target {
    pub sizes: Sizes,
    pub live_bytes: u64,
    pub string_bytes: u64,
}

impl Target {
    pub fn new(duplicates: &Duplicates, jvm: Jvm) -> Self {
        let (graph, liveness) = (&duplicates.heap.graph, &duplicates.heap.liveness);
        let sizes = if jvm == graph.sizes.jvm { graph.sizes.clone() } else { graph.dump.sizes_in(jvm) };
        let string_bytes = duplicates.strings.class().map_or(0, |class| sizes.instance_bytes(class));
        let mut target = Self { live_bytes: liveness.live_bytes_in(graph, &sizes), string_bytes, sizes };
        if stores_text_differently(graph.sizes.jvm, jvm) {
            target.live_bytes = target.live_bytes.saturating_add_signed(target.growth_of_string_arrays(duplicates));
        }
        target
    }

    /// The size of the array that holds a text.
    pub fn array_bytes(&self, duplicates: &Duplicates, text: Text) -> u64 {
        if self.sizes.jvm == duplicates.heap.graph.sizes.jvm {
            return duplicates.strings.array_bytes(text.value);
        }
        let (characters, coder) = duplicates.strings.measure(text);
        self.sizes.jvm.string_array_bytes(characters, coder)
    }

    /// Replaces each String's array with the one that this JVM would make. A substring gets one of its own.
    fn growth_of_string_arrays(&self, duplicates: &Duplicates) -> i64 {
        let (graph, liveness, strings) = (&duplicates.heap.graph, &duplicates.heap.liveness, &duplicates.strings);
        let (removed, added) = (Bits::new(graph.rows()), Bits::new(graph.rows()));
        let growth = |string| {
            let array = strings.array(string);
            let is_first =
                |seen: &Bits| array != ObjectIndex::NULL && (!liveness.is_shared(array) || seen.insert(array));
            let is_new = strings.unused_characters(string, array) > 0 || is_first(&added);
            let new = if is_new { self.array_bytes(duplicates, strings.text(string, array)) } else { 0 };
            new.cast_signed() - if is_first(&removed) { graph.bytes_in(&self.sizes, array).cast_signed() } else { 0 }
        };
        let string_bits = strings.bits();
        graph.sweep().map(|rows| liveness.among(rows, |word| string_bits[word]).map(growth).sum::<i64>()).sum()
    }
}

/// Whether moving between two JVMs changes Strings' arrays by more than their headers.
pub(super) fn stores_text_differently(from: Jvm, to: Jvm) -> bool {
    from.compact_strings != to.compact_strings || from.substrings_share_arrays() && !to.substrings_share_arrays()
}

/// The nearest JVM that has compact headers and is otherwise the same, unless this one has them or cannot.
pub(crate) fn with_compact_headers(jvm: Jvm) -> Option<Jvm> {
    let release = jvm.release.max(heapfold_layout::Release::new(COMPACT_HEADERS_JDK, 0));
    (jvm.header > 8).then_some(Jvm { release, header: 8, ..jvm })
}
