//! Who holds the heap: the dominator tree, in the words of the program.
//!
//! The raw tree is mostly plumbing. Here what an object retains is cut into parts that a programmer knows,
//! and those are listed, grouped or nested as a tree.

mod parts;
mod tree;

use std::cmp::Reverse;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

use hashbrown::HashMap;
use heapfold_graph::stored::{Loader, Saver, Stored};
use heapfold_graph::{ClassIndex, Graph, ObjectIndex};
use heapfold_model::names::package;
use heapfold_model::retained::{Branch, GroupRow, Grouping, ObjectRow, Reach, Retained};
use rayon::prelude::*;

use self::parts::Part;
pub use self::tree::TreeLimits;
use crate::LiveHeap;
use crate::dominators::Dominators;
use crate::owners::{Owner, Owners};
use crate::subject::Subject;

/// Why a sanitised dump has no retained sizes.
pub(crate) const REFERENCES_WIPED: &str = "the dump was sanitised, and its references are gone";

/// A suspect holds a twentieth of the heap, and is shown with what it is made of.
const SUSPECTS: TreeLimits = TreeLimits { branches: 40, children: 5, depth: 3, smallest_share: 0.05 };

/// What `heapfold retained` is asked.
pub struct Question<'a> {
    /// Look at what these objects retain, in place of the whole heap.
    pub under: Option<&'a Subject<'a>>,
    /// Add the rows up by class or by package.
    pub by: Option<Grouping>,
    /// The most objects to list.
    pub top: usize,
}

/// The findings of `heapfold retained`.
pub fn retained(heap: &LiveHeap, retention: Option<&Retention>, question: &Question) -> Retained {
    let mut findings = Retained {
        dump: heap.info(),
        under: question.under.map(|subject| subject.name.clone()),
        total_bytes: 0,
        suspects: Vec::new(),
        objects: Vec::new(),
        groups: None,
        withheld: None,
    };
    let Some(retention) = retention else {
        return Retained { withheld: Some(REFERENCES_WIPED.to_owned()), ..findings };
    };
    let parents = question.under.map_or(vec![ObjectIndex::NULL], |subject| retention.outermost(&subject.objects));
    findings.total_bytes = parents.par_iter().map(|&parent| retention.dominators.retained(parent).bytes).sum();
    let parts = retention.parts(&parents, findings.total_bytes);
    findings.objects = retention.largest(&parts, question.top);
    findings.groups = question.by.map(|by| retention.groups(&parts, by));
    findings.suspects = retention.grow(parts, findings.total_bytes, SUSPECTS);
    let is_suspect = |bytes: u64| bytes as f64 >= findings.total_bytes as f64 * SUSPECTS.smallest_share;
    findings.suspects.retain(|branch| branch.class.is_some() && is_suspect(branch.retained_bytes));
    findings
}

/// The dominator tree, with an owner for each of its objects.
pub struct Retention<'a> {
    heap: &'a LiveHeap,
    graph: &'a Graph,
    owners: &'a Owners<'a>,
    pub(crate) dominators: Dominators<'a>,
    /// The best of the owners that hold each node, by its number.
    holders: Vec<AtomicU64>,
}

impl<'a> Retention<'a> {
    /// Builds the tree. `None` if a sanitiser has wiped the references, which leaves no retained size true.
    pub fn of(heap: &'a LiveHeap, owners: &'a Owners<'a>) -> Option<Self> {
        if heap.references_are_wiped() {
            return None;
        }
        let dominators = Dominators::of(heap);
        let holders: Vec<_> = dominators.nodes().iter().map(|_| AtomicU64::new(owners.nothing().0)).collect();
        // A child's reference back to its parent is not what holds the parent.
        let claim = |source: usize, target, owner: Owner| {
            if let Some(node) = dominators.number(target)
                && owner.0 < holders[node].load(Relaxed)
                && !dominators.is_just_above(node, source)
            {
                holders[node].fetch_min(owner.0, Relaxed);
            }
        };
        dominators.nodes().par_iter().enumerate().for_each(|(source, &node)| {
            owners.for_each_held(node, |target, owner| claim(source, target, owner));
        });
        owners.roots().for_each(|(root, owner)| claim(0, root, owner));
        Some(Self { heap, graph: &heap.graph, owners, dominators, holders })
    }

    /// Stores the tree, for [`Retention::load`].
    pub fn save(&self, saver: &mut impl Saver) {
        self.dominators.save(saver);
        self.holders.save(saver);
    }

    /// The tree that was stored for this heap.
    pub fn load(heap: &'a LiveHeap, owners: &'a Owners<'a>, loader: &mut impl Loader) -> Option<Self> {
        Some(Self {
            heap,
            graph: &heap.graph,
            owners,
            dominators: Dominators::load(heap, loader)?,
            holders: Stored::load(loader)?,
        })
    }

    /// The whole live heap as a nested tree of bounded size, as a treemap needs it.
    pub fn tree(&self, limits: TreeLimits) -> Branch {
        let all = self.dominators.retained(ObjectIndex::NULL);
        let children = self.grow(self.parts(&[ObjectIndex::NULL], all.bytes), all.bytes, limits);
        Branch { children, ..Branch::unnamed("live heap".to_owned(), all.objects, all.bytes, all.objects) }
    }

    /// The owner of a node. A container has one already; of anything else's holders, the best is taken.
    #[inline]
    pub(crate) fn holder(&self, object: ObjectIndex) -> Option<Owner> {
        let best = || Some(Owner(self.holders[self.dominators.number(object)?].load(Relaxed)));
        self.owners.owner_of_container(object).or_else(best).map(Owner::place)
    }

    /// Those of some objects that are live and that none of the others dominates.
    fn outermost(&self, objects: &[ObjectIndex]) -> Vec<ObjectIndex> {
        let live = objects.iter().copied().filter(|&object| self.heap.liveness.is_live(object));
        let inner = (objects.len() > 1).then(|| self.dominators.below(live.clone()));
        live.filter(|&object| inner.as_ref().is_none_or(|inner| !inner.has(object))).collect()
    }

    fn largest(&self, parts: &[Part], top: usize) -> Vec<ObjectRow> {
        let pieces = parts.par_iter().enumerate().flat_map(|(at, part)| {
            let row = move |&object: &ObjectIndex| (Reverse(self.dominators.retained(object).bytes), object, at);
            part.members
                .par_chunks(1 << 16)
                .flat_map_iter(move |piece| keep_least(piece.iter().map(row).collect(), top))
        });
        keep_least(pieces.collect(), top).into_iter().map(|(_, object, at)| self.row(object, &parts[at])).collect()
    }

    fn row(&self, object: ObjectIndex, part: &Part) -> ObjectRow {
        let retained = self.dominators.retained(object);
        ObjectRow {
            id: self.graph.id(object).to_string(),
            class: self.class_name(part.class),
            shallow_bytes: self.graph.bytes(object),
            retained_bytes: retained.bytes,
            retained_objects: retained.objects,
            owner: self.owners.name(part.owner),
            via: self.names(&part.via),
            reach: self.dominators.reach(object).filter(|&reach| reach != Reach::Strong),
        }
    }

    fn groups(&self, parts: &[Part], by: Grouping) -> Vec<GroupRow> {
        let mut groups = HashMap::<&str, GroupRow>::new();
        for part in parts {
            let class = self.graph.class(part.class).name.as_str();
            let name = if by == Grouping::Package { package(class) } else { class };
            let group = groups.entry(name).or_insert_with(|| GroupRow { name: name.to_owned(), ..GroupRow::default() });
            group.objects += part.members.len() as u64;
            group.shallow_bytes += part.members.iter().map(|&member| self.graph.bytes(member)).sum::<u64>();
            group.retained_bytes += part.retained.bytes;
        }
        let mut groups: Vec<_> = groups.into_values().collect();
        groups.sort_unstable_by(|a, b| b.retained_bytes.cmp(&a.retained_bytes).then_with(|| a.name.cmp(&b.name)));
        groups
    }

    fn class_name(&self, class: ClassIndex) -> String {
        self.graph.class(class).name.clone()
    }

    fn names(&self, owners: &[Owner]) -> Vec<String> {
        owners.iter().map(|&owner| self.owners.name(owner)).collect()
    }
}

/// The least `count` of some rows, in order.
pub(crate) fn keep_least<T: Ord>(mut rows: Vec<T>, count: usize) -> Vec<T> {
    if rows.len() > count {
        rows.select_nth_unstable(count);
        rows.truncate(count);
    }
    rows.sort_unstable();
    rows
}
