//! A dump with its garbage told apart, and its description in findings.

use heapfold_graph::stored::{Loader, Saver, Stored};
use heapfold_graph::{Assumptions, CountsAll, Dump, Graph, Liveness, Sizes, Tally};
use heapfold_hprof::Reader;
use heapfold_layout::STRING_CLASS;
use heapfold_model::dump::{DumpInfo, Live, LiveBasis, Runtime};

/// A dump whose damage is all over is described by the first few places.
const MAX_DAMAGE_SHOWN: usize = 10;

/// The objects of a dump, and which of them are live.
pub struct LiveHeap {
    /// All the objects.
    pub graph: Graph,
    /// The live ones.
    pub liveness: Liveness,
}

impl LiveHeap {
    /// Marks a graph.
    pub fn new(graph: Graph) -> Self {
        Self { liveness: Liveness::of(&graph), graph }
    }

    /// Stores a heap that was read without its contents. `None` if its dump is too odd to be stored.
    pub fn save(&self, saver: &mut impl Saver) -> Option<()> {
        self.graph.save(saver).map(|()| self.liveness.save(saver))
    }

    /// The heap that was stored for this dump, under the same assumptions.
    pub fn load(reader: Reader, assumptions: Assumptions, loader: &mut impl Loader) -> Option<Self> {
        Some(Self { graph: Graph::load(reader, assumptions, loader)?, liveness: Liveness::load(loader)? })
    }

    /// Whether a sanitiser has cleared the fields of objects. A dump that is cut short only lacks some.
    pub fn references_are_wiped(&self) -> bool {
        let Self { graph, liveness } = self;
        let strings = graph.dump.classes.by_name(STRING_CLASS).map_or(0, |class| graph.dump.instances(class));
        // The Strings' arrays would be unreachable, so nearly every dump is spared the sweep.
        liveness.unreachable.objects * 4 >= strings
            && graph.dump.reader.damage().is_empty()
            && graph.references_are_wiped()
    }

    /// The `dump` part of every command's findings.
    pub fn info(&self) -> DumpInfo {
        let Self { graph, liveness } = self;
        let mut info = describe(&graph.dump, &graph.sizes);
        if graph.repeated_ids() > 0 {
            info.complete = false;
            info.damage.push(format!("{} objects have the id of an earlier one", graph.repeated_ids()));
        }
        let basis = match liveness.counts_all {
            None => LiveBasis::Reachable,
            Some(CountsAll::LittleGarbage) => LiveBasis::LittleGarbage,
            Some(CountsAll::RootsMissing) => LiveBasis::RootsMissing,
            Some(CountsAll::VirtualThreadStacksMissing) => LiveBasis::VirtualThreadStacksMissing,
        };
        let Tally { objects, bytes } = liveness.live;
        let (unreachable_bytes, dangling_references) = (liveness.unreachable.bytes, graph.dangling_references());
        DumpInfo { live: Some(Live { basis, objects, bytes, unreachable_bytes, dangling_references }), ..info }
    }
}

pub(crate) fn describe(dump: &Dump, sizes: &Sizes) -> DumpInfo {
    let (inference, damage) = (dump.inference, dump.reader.damage());
    let release = inference.knows_release.then_some(inference.jvm.release);
    let all: Tally = dump.tallies(sizes).into_iter().sum();
    DumpInfo {
        jdk: release.map(|release| release.feature),
        jdk_version: release.map(|release| release.to_string()),
        runtime: match inference.runtime {
            heapfold_graph::Runtime::Hotspot => Runtime::Hotspot,
            heapfold_graph::Runtime::Android => Runtime::Android,
            heapfold_graph::Runtime::NativeImage => Runtime::NativeImage,
        },
        bits: inference.jvm.word * 8,
        complete: damage.is_empty(),
        damage: damage.iter().take(MAX_DAMAGE_SHOWN).map(ToString::to_string).collect(),
        objects: all.objects,
        heap_bytes: all.bytes,
        layout: inference.jvm.into(),
        layout_evidence: inference.evidence.to_owned(),
        sizes_estimated: !inference.is_exact || dump.lacks_classes(),
        straddling_records: dump.reader.straddling_records(),
        live: None,
    }
}
