//! Stores a graph that was read without its contents.

use heapfold_hprof::{Reader, RootKind};

use super::equal_arrays::ArrayFacts;
use super::{AddressMap, Columns, Contents, Graph, ObjectIndex, Plan};
use crate::stored::{Loader, Saver, Stored};
use crate::{Assumptions, Dump};

impl Graph {
    /// `None` if the dump is damaged or odd in a way that only a first pass finds.
    pub fn save(&self, saver: &mut impl Saver) -> Option<()> {
        let Columns { classes_low, classes_high, payloads, edges, utf16_strings, slices, dangling_references, .. } =
            &self.columns;
        self.dump.save(saver)?;
        self.addresses.save(saver);
        saver
            .value(self.plan.edge_shift)
            .column(&self.roots.iter().map(|&(root, kind)| encode(root, kind)).collect::<Vec<_>>());
        saver.column(classes_low).column(classes_high).column(payloads).column(edges).column(slices);
        utf16_strings.save(saver.value(*dangling_references));
        Some(())
    }

    /// The graph that was stored for this dump, under the same assumptions.
    pub fn load(reader: Reader, assumptions: Assumptions, loader: &mut impl Loader) -> Option<Self> {
        let (dump, addresses) = (Dump::load(reader, assumptions, loader)?, AddressMap::load(loader)?);
        let sizes = dump.sizes_in(dump.inference.jvm);
        let mut plan = Plan::new(&dump, &sizes, &addresses, Contents::None);
        plan.edge_shift = loader.value()?;
        let roots = loader.column()?.into_iter().map(decode).collect::<Option<_>>()?;
        let columns = Columns {
            classes_low: loader.column()?,
            classes_high: loader.column()?,
            payloads: loader.column()?,
            edges: loader.column()?,
            slices: loader.column()?,
            dangling_references: loader.value()?,
            utf16_strings: Stored::load(loader)?,
            arrays: ArrayFacts::new(addresses.count() as usize + 1, dump.inference.jvm),
        };
        Some(Self { dump, sizes, roots, addresses, plan, columns })
    }
}

/// Every kind of root, with these as its numbers.
fn kinds(thread: u32, depth: u32) -> [RootKind; 9] {
    [
        RootKind::JavaFrame { thread, depth },
        RootKind::JniLocal { thread, depth },
        RootKind::Thread { thread, trace: depth },
        RootKind::NativeStack { thread },
        RootKind::ThreadBlock { thread },
        RootKind::JniGlobal,
        RootKind::StickyClass,
        RootKind::Monitor,
        RootKind::Other,
    ]
}

fn encode(root: ObjectIndex, kind: RootKind) -> [u32; 4] {
    let (thread, depth) = match kind {
        RootKind::JavaFrame { thread, depth }
        | RootKind::JniLocal { thread, depth }
        | RootKind::Thread { thread, trace: depth } => (thread, depth),
        RootKind::NativeStack { thread } | RootKind::ThreadBlock { thread } => (thread, 0),
        RootKind::JniGlobal | RootKind::StickyClass | RootKind::Monitor | RootKind::Other => (0, 0),
    };
    [root.0, kinds(thread, depth).iter().take_while(|&&known| known != kind).count() as u32, thread, depth]
}

fn decode([root, kind, thread, depth]: [u32; 4]) -> Option<(ObjectIndex, RootKind)> {
    Some((ObjectIndex(root), *kinds(thread, depth).get(kind as usize)?))
}
