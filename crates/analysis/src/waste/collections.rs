//! How full the JDK's collections are, and how long an array each needs.
//!
//! The table covers JDK 5 and later at once. Of a class's ways to count, the first that its release has is taken.

use std::sync::atomic::AtomicU32;

use heapfold_graph::parallel::RankedBits;
use heapfold_graph::{ClassIndex, Form, Graph, ObjectIndex};
use heapfold_layout::BasicType;

use self::Count::{Chain, Chains, Length, Segments, Size, Slots, Wraps};
use super::Trust;

/// These bound the work on a damaged dump, where wrappers and nodes can form a cycle.
const MAX_WRAPPERS: usize = 8;
const MAX_CHAIN_NODES: usize = 1 << 10;

/// How a collection's elements are counted, given one of its reference fields.
#[derive(Clone, Copy)]
enum Count {
    /// By the `int` field of this name. The reference is its array or its first node.
    Size(&'static str),
    /// As those of the collection that it wraps.
    Wraps,
    /// By the length of its array.
    Length,
    /// By the slots of its array that are not null.
    Slots,
    /// By the nodes that follow its head, which is known only as none or some.
    Chain,
    /// By the nodes in each slot of its array.
    Chains,
    /// As those of the collections in its array.
    Segments,
}

/// The shortest array that a collection takes for some elements, as its constructor sizes it.
type Fit = fn(size: u64, jdk: u32) -> u64;

const EXACT: Fit = |size, _| size;
const HASHED: Fit = |size, _| (size * 4).div_ceil(3).next_power_of_two();
const CONCURRENT: Fit = |size, _| (size * 4 / 3 + 1).next_power_of_two();
const HASHTABLE: Fit = |size, _| (size * 4).div_ceil(3);
const IDENTITY: Fit = |size, _| 2 << (size * 3).max(4).ilog2();
const RING: Fit = |size, jdk| if jdk < 9 { (size + 1).next_power_of_two().max(8) } else { size + 1 };

type Ways = &'static [(&'static str, Count, Option<Fit>)];

fn ways(class: &str) -> Option<Ways> {
    let name = class.strip_prefix("java.util.")?;
    Some(match name.strip_prefix("concurrent.").unwrap_or(name) {
        "ArrayList" => &[("elementData", Size("size"), Some(EXACT))],
        "Vector" => &[("elementData", Size("elementCount"), Some(EXACT))],
        "PriorityQueue" | "PriorityBlockingQueue" => &[("queue", Size("size"), Some(EXACT)), ("q", Wraps, None)],
        "ArrayDeque" => &[("elements", Slots, Some(RING))],
        "HashMap" | "WeakHashMap" => &[("table", Size("size"), Some(HASHED))],
        "Hashtable" => &[("table", Size("count"), Some(HASHTABLE))],
        "IdentityHashMap" => &[("table", Size("size"), Some(IDENTITY))],
        "ConcurrentHashMap" => &[("table", Chains, Some(CONCURRENT)), ("segments", Segments, None)],
        "ConcurrentHashMap$Segment" => &[("table", Size("count"), None)],
        // The length of these arrays is a bound or a set of keys, and no spare room.
        "ArrayBlockingQueue" => &[("items", Size("count"), None)],
        "EnumMap" => &[("vals", Size("size"), None)],
        "TreeMap" => &[("root", Size("size"), None)],
        "LinkedList" => &[("first", Size("size"), None), ("header", Size("size"), None)],
        "LinkedBlockingDeque" => &[("first", Size("count"), None)],
        "CopyOnWriteArrayList" => &[("array", Length, None)],
        "LinkedBlockingQueue"
        | "LinkedTransferQueue"
        | "ConcurrentLinkedQueue"
        | "ConcurrentLinkedDeque"
        | "ConcurrentSkipListMap" => &[("head", Chain, None)],
        "HashSet" | "Properties" | "ConcurrentHashMap$KeySetView" => &[("map", Wraps, None)],
        "CopyOnWriteArraySet" => &[("al", Wraps, None)],
        "DelayQueue" => &[("q", Wraps, None)],
        "Collections$UnmodifiableCollection"
        | "Collections$SynchronizedCollection"
        | "Collections$CheckedCollection" => &[("c", Wraps, None)],
        "TreeSet"
        | "ConcurrentSkipListSet"
        | "Collections$SetFromMap"
        | "Collections$UnmodifiableMap"
        | "Collections$SynchronizedMap"
        | "Collections$CheckedMap" => &[("m", Wraps, None)],
        _ => return None,
    })
}

/// The way to count that fits one class.
#[derive(Clone, Copy)]
struct Plan {
    position: usize,
    count: Count,
    fit: Option<Fit>,
    size_offset: Option<usize>,
}

/// Where a node has its element or key, and the way on.
#[derive(Clone, Copy, Default)]
struct Node {
    content: Option<usize>,
    next: Option<usize>,
}

/// What a collection holds.
#[derive(Clone, Copy)]
pub(super) struct Fill {
    pub size: u64,
    /// Its array and the length that would do, if that is at most half.
    pub sparse: Option<(ObjectIndex, u32)>,
}

pub(super) struct Collections<'a> {
    graph: &'a Graph,
    trust: Trust,
    plans: Vec<Option<Plan>>,
    nodes: Vec<Node>,
    /// The collections that have a size field, and its value by their rank.
    sized: RankedBits,
    sizes: Vec<u32>,
}

impl<'a> Collections<'a> {
    /// The sizes are zero until [`super::values`] has read them.
    pub fn new(graph: &'a Graph, trust: Trust) -> Self {
        let classes = &graph.dump.classes;
        let mut plans: Vec<Option<Plan>> = Vec::new();
        let mut lineages: Vec<Vec<(ClassIndex, Ways)>> = Vec::new();
        for (class, described) in classes.iter() {
            let inherited = described.superclass.map_or(&[][..], |parent| &lineages[usize::from(parent)]);
            let own = ways(&described.name).map(|ways| (class, ways));
            let lineage: Vec<_> = own.into_iter().chain(inherited.iter().copied()).take(2).collect();
            let mut known = lineage.iter().flat_map(|&(base, ways)| ways.iter().map(move |way| (base, way)));
            plans.push(known.find_map(|(base, way)| plan(graph, class, base, way)));
            lineages.push(lineage);
        }
        let node = |(class, described): (_, &heapfold_graph::Class)| {
            let first_of = |names: &[&str]| names.iter().find_map(|name| graph.reference_position(class, name));
            let is_node = described.name.starts_with("java.util.concurrent.");
            if is_node {
                Node { content: first_of(&["key", "item"]), next: first_of(&["node", "first", "next"]) }
            } else {
                Node::default()
            }
        };
        let has_size = |class| plans[usize::from(class)].is_some_and(|plan| plan.size_offset.is_some());
        let sized = RankedBits::new(graph.bits_by_class(has_size));
        Self {
            graph,
            trust,
            nodes: classes.iter().map(node).collect(),
            sizes: vec![0; sized.count() as usize],
            sized,
            plans,
        }
    }

    pub fn is_collection(&self, class: ClassIndex) -> bool {
        self.plans[usize::from(class)].is_some()
    }

    /// Where a class's instances have their size in the dump.
    pub fn size_offset(&self, class: ClassIndex) -> Option<usize> {
        self.plans[usize::from(class)]?.size_offset
    }

    /// The collections that have a size field, and the column for it.
    pub fn size_column(&mut self) -> (&RankedBits, &[AtomicU32]) {
        (&self.sized, AtomicU32::from_mut_slice(&mut self.sizes))
    }

    /// `None` for any other object, and where the dump does not tell.
    #[inline]
    pub fn fill(&self, collection: ObjectIndex) -> Option<Fill> {
        self.fill_within(collection, MAX_WRAPPERS)
    }

    fn fill_within(&self, collection: ObjectIndex, depth: usize) -> Option<Fill> {
        let (graph, depth) = (self.graph, depth.checked_sub(1)?);
        let Plan { position, count, fit, .. } = self.plans[usize::from(graph.class_of(collection))]?;
        let held = graph.references(collection)[position];
        let is_array = graph.class(graph.class_of(held)).form == Form::Array(BasicType::Reference);
        let slots = if is_array { graph.references(held) } else { &[] };
        let mut used = slots.iter().copied().filter(|&slot| slot != ObjectIndex::NULL);
        let size = match count {
            Wraps => return self.fill_within(held, depth),
            Size(_) => self.sizes[self.sized.rank(collection)? as usize].into(),
            Length => is_array.then_some(slots.len() as u64)?,
            _ if !self.trust.nulls => return None,
            Slots => used.clone().count() as u64,
            Chain => self.contents(held).take(1).count() as u64,
            Chains => used.clone().map(|first| self.contents(first).count() as u64).sum(),
            Segments => {
                used.clone().map(|segment| Some(self.fill_within(segment, depth.min(1))?.size)).sum::<Option<_>>()?
            }
        };

        let needed = fit.map(|fit| fit(size, graph.sizes.jvm.release.feature));
        let sparse = needed.filter(|&needed| needed * 2 <= slots.len() as u64).map(|needed| (held, needed as u32));
        // A sanitiser can clear a size, and a collection can be caught while it changes.
        let is_belied = match count {
            Size(_) if !is_array => size == 0 && !self.trust.contents && held != ObjectIndex::NULL,
            Size(_) if size == 0 || sparse.is_some() => used.nth(size as usize * 2).is_some(),
            Chains => used.any(|first| self.contents(first).next().is_none()),
            _ => false,
        };
        (!is_belied).then_some(Fill { size, sparse })
    }

    /// The elements or keys in a concurrent collection's nodes, from one on.
    fn contents(&self, first: ObjectIndex) -> impl Iterator<Item = ObjectIndex> {
        let at = |node, position: fn(Node) -> Option<usize>| {
            let held = self.graph.references(node)[position(self.nodes[usize::from(self.graph.class_of(node))])?];
            Some(held).filter(|&held| held != ObjectIndex::NULL)
        };
        let nodes = std::iter::successors(Some(first), move |&node| at(node, |node| node.next));
        nodes.take(MAX_CHAIN_NODES).filter_map(move |node| at(node, |node| node.content))
    }
}

/// Fields are looked up in the JDK's class `base`, since a subclass can declare others of the same names.
fn plan(graph: &Graph, class: ClassIndex, base: ClassIndex, way: &(&str, Count, Option<Fit>)) -> Option<Plan> {
    let (classes, &(field, count, fit)) = (&graph.dump.classes, way);
    let field = classes.slot(base, field)?.field;
    let position = graph.reference_slots(class).iter().position(|slot| slot.field == field)?;
    let size_offset = match count {
        Size(name) => {
            let size = classes.slot(base, name).filter(|slot| slot.ty == BasicType::Int)?.field;
            Some(classes.slots(class).find(|slot| slot.field == size)?.offset)
        }
        _ => None,
    };
    Some(Plan { position, count, fit, size_offset })
}
