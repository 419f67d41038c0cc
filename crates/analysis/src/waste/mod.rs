//! The waste other than duplicate Strings, by kind and owner.
//!
//! One more pass over the file reads the few `values` that the graph lacks. One `sweep` over the references then
//! meets each collection, box and array with its owner, and enters in a `ledger` what a fix would take from the
//! heap and add to it. An object that several references share waits until `sharing` has seen them all, so it is
//! judged once. A finding is kept as objects and field `edits`, not as bytes, and can be priced in any JVM.

mod boxes;
mod claims;
mod collections;
mod copies;
mod edits;
mod empties;
mod ledger;
mod padding;
mod sharing;
mod substrings;
mod sweep;
mod values;

use std::cmp::Reverse;
use std::collections::BTreeMap;

use heapfold_graph::{Error, Graph, Sizes};
use heapfold_hprof::{ObjectId, RootKind};
use heapfold_model::waste::{KindRow, Waste, WasteKind, WasteRow};

pub(crate) use self::boxes::boxed_type;
use self::collections::Collections;
use self::edits::{Edit, Families};
use self::ledger::Entry;
use self::padding::Padding;
use self::values::Values;
use crate::LiveHeap;
use crate::duplicates::Duplicates;
use crate::owners::{Origin, Owner, Owners};
use crate::retained::REFERENCES_WIPED;

/// The most other owners that a row names.
const OTHERS_NAMED: usize = 3;

/// How the names begin of the classes that keep the runtime's books and caches, which no program sizes.
const RUNTIME_CLASSES: [&str; 12] = [
    "java.lang.Class",
    "java.lang.Module",
    "java.lang.Throwable",
    "java.lang.invoke.",
    "java.lang.module.",
    "java.lang.reflect.",
    "jdk.internal.loader.",
    "jdk.internal.misc.",
    "jdk.internal.module.",
    "jdk.internal.util.",
    "sun.invoke.",
    "sun.reflect.",
];

/// The waste in a heap whose graph was read with all its contents.
pub struct Wasted<'a> {
    heap: &'a LiveHeap,
    /// Largest first.
    pub(crate) findings: Vec<Finding>,
    withheld: Option<String>,
}

/// One row, and what its fix does to the heap.
pub(crate) struct Finding {
    pub row: WasteRow,
    /// Whether the owner is outside the JDK.
    pub is_programs: bool,
    entry: Entry,
}

/// What a dump can be believed on.
#[derive(Clone, Copy)]
struct Trust {
    /// False after a sanitiser.
    contents: bool,
    /// False in a damaged dump, where a reference to a lost object reads as null.
    nulls: bool,
}

impl<'a> Wasted<'a> {
    /// Finds every kind of waste. This reads the file once more.
    pub fn find(duplicates: &Duplicates<'a>, owners: &Owners) -> Result<Self, Error> {
        let (heap, graph) = (duplicates.heap, &duplicates.heap.graph);
        if heap.references_are_wiped() {
            return Ok(Self { heap, findings: Vec::new(), withheld: Some(REFERENCES_WIPED.to_owned()) });
        }
        let trust = Trust { contents: !duplicates.is_wiped, nulls: graph.dump.reader.damage().is_empty() };
        let (families, mut collections) = (Families::of(heap), Collections::new(graph, trust));
        let padding = Padding::candidates(heap, &families, trust);
        let values = Values::read(heap, &mut collections, &padding)?;
        let ledger = sweep::sweep(duplicates, owners, &collections, &families, trust);

        let mut named = BTreeMap::<_, (Entry, bool)>::new();
        for (kind, owner, entry) in ledger.into_entries().filter(|&(_, owner, _)| !is_jvms(graph, owners, owner)) {
            let (sum, is_programs) = named.entry((kind, owners.name(owner))).or_default();
            *is_programs |= owner.is_programs() || matches!(owners.origin(owner), Origin::Root(_));
            sum.merge(entry);
        }
        let unboxed: Vec<_> = named.values().flat_map(|(entry, _)| &entry.edits).map(|edit| edit.field).collect();
        for (owner, entry) in padding.choose(&values, &unboxed) {
            named.entry((WasteKind::Padding, owner)).or_insert((Entry::default(), true)).0.merge(entry);
        }

        let finding =
            |((kind, owner), (entry, is_programs))| Finding::new(graph, owners, kind, owner, entry, is_programs);
        let mut findings: Vec<_> = named.into_iter().filter_map(finding).collect();
        findings.sort_by_key(|finding| Reverse(finding.row.bytes));
        Ok(Self { heap, findings, withheld: trust.caveat().map(str::to_owned) })
    }

    /// The findings of `heapfold waste`.
    pub fn report(&self) -> Waste {
        let graph = &self.heap.graph;
        let mut kinds = BTreeMap::new();
        for &WasteRow { kind, objects, bytes, .. } in self.findings.iter().map(|finding| &finding.row) {
            let sum = kinds.entry(kind).or_insert(KindRow { kind, owners: 0, objects: 0, bytes: 0 });
            *sum = KindRow { kind, owners: sum.owners + 1, objects: sum.objects + objects, bytes: sum.bytes + bytes };
        }
        let mut kinds: Vec<_> = kinds.into_values().collect();
        kinds.sort_by_key(|row| Reverse(row.bytes));
        let ready: Vec<_> = self.findings.iter().filter(|finding| !finding.row.needs_redesign).collect();
        Waste {
            dump: self.heap.info(),
            total_bytes: saved_together(&ready, graph, &graph.sizes).try_into().unwrap_or(0),
            kinds,
            findings: self.findings.iter().map(|finding| finding.row.clone()).collect(),
            withheld: self.withheld.clone(),
        }
    }
}

impl Finding {
    /// `None` if the fix saves nothing.
    fn new(
        graph: &Graph,
        owners: &Owners,
        kind: WasteKind,
        owner: String,
        entry: Entry,
        is_programs: bool,
    ) -> Option<Self> {
        let objects = u64::try_from(entry.objects).ok().filter(|&objects| objects > 0)?;
        let saved = entry.bytes(&graph.sizes) + edits::saved_bytes(graph, graph.sizes.jvm, &entry.edits);
        let bytes = u64::try_from(saved).ok().filter(|&bytes| bytes > 0)?;
        let mut shared_with: Vec<_> = entry.others.iter().map(|&other| owners.name(other)).collect();
        shared_with.retain(|other| *other != owner);
        shared_with.dedup();
        shared_with.truncate(OTHERS_NAMED);
        let fix = entry.fix.clone().unwrap_or_else(|| usual_fix(kind).to_owned());
        let row = WasteRow { kind, owner, objects, bytes, fix, shared_with, needs_redesign: entry.needs_redesign };
        Some(Self { row, is_programs, entry })
    }
}

/// What some fixes save together in the JVM of `sizes`. Edits to one class are laid out together.
pub(crate) fn saved_together(findings: &[&Finding], graph: &Graph, sizes: &Sizes) -> i64 {
    // A later JDK gives each substring its own array unasked.
    let applies =
        |finding: &&&Finding| finding.row.kind != WasteKind::SubstringSlack || sizes.jvm.substrings_share_arrays();
    let edits: Vec<Edit> = findings.iter().flat_map(|finding| finding.entry.edits.iter().cloned()).collect();
    let objects: i64 = findings.iter().filter(applies).map(|finding| finding.entry.bytes(sizes)).sum();
    objects + edits::saved_bytes(graph, sizes.jvm, &edits)
}

fn usual_fix(kind: WasteKind) -> &'static str {
    match kind {
        WasteKind::EmptyCollection => "create on first use, or share one empty",
        WasteKind::SparseCollection => "size to fit, or trim",
        WasteKind::BoxedNumber => "use primitives",
        WasteKind::ZeroArray => "allocate on first write",
        WasteKind::DuplicateArray => "share one array for each value",
        WasteKind::SubstringSlack => "copy with new String(text)",
        WasteKind::Padding => "drop or narrow the field",
    }
}

/// Whether an owner is the JVM's own: a static of the JDK, the runtime's books, or nothing, as for filler.
fn is_jvms(graph: &Graph, owners: &Owners, owner: Owner) -> bool {
    match owners.origin(owner) {
        Origin::Field(field) => RUNTIME_CLASSES.iter().any(|start| graph.class(field.class).name.starts_with(start)),
        Origin::Root(RootKind::JavaFrame { .. }) => false,
        Origin::Static(..) => !owner.is_programs(),
        Origin::Nothing | Origin::ClassConstants | Origin::Root(_) => true,
    }
}

/// Whether a class is one that its user can edit.
fn is_programs(class: &heapfold_graph::Class) -> bool {
    class.loader != ObjectId::NULL && !["java.", "jdk.", "sun."].iter().any(|package| class.name.starts_with(package))
}

impl Trust {
    fn caveat(self) -> Option<&'static str> {
        if !self.contents {
            Some("the dump was sanitised, so what rests on the values of arrays and fields is left out")
        } else {
            (!self.nulls).then_some("the dump is damaged, so what rests on references being null is left out")
        }
    }
}
