//! Marks what roots and classes reach, and decides whether the rest is garbage.
//!
//! A dump omits some of the JVM's own references, so even a dump of live objects has unreachable ones.
//! They are taken for garbage only when they are many and the dump's references can be trusted.

use std::ops::Range;

use heapfold_hprof::RootKind;
use heapfold_layout::STRING_CLASS;
use rayon::prelude::*;

use crate::parallel::{Bits, traverse};
use crate::stored::{Loader, Saver, Stored};
use crate::{Graph, ObjectIndex, Sizes, Tally};

/// Under this share of the bytes, in percent, unreachable objects are taken to be held by the JVM.
const MIN_GARBAGE_PERCENT: u64 = 2;

/// Why unreachable objects count as live.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum CountsAll {
    /// They are under 2% of the bytes.
    LittleGarbage,
    /// The dump is damaged, has no roots, or had its references wiped.
    RootsMissing,
    /// JDK 21 does not show what the stacks of unmounted virtual threads hold.
    VirtualThreadStacksMissing,
}

/// Which objects are live.
pub struct Liveness {
    /// Set if every object counts as live.
    pub counts_all: Option<CountsAll>,
    /// The live objects.
    pub live: Tally,
    /// The objects that no root or class reaches, whether they count as live or not.
    pub unreachable: Tally,
    /// Objects with at least one referrer that is live or a root, and with at least two.
    referred: Bits,
    shared: Bits,
    /// What roots and classes reach. Empty unless other objects count as live too.
    reached: Vec<u64>,
}

impl Liveness {
    /// Marks the graph, following weak and soft references too.
    pub fn of(graph: &Graph) -> Self {
        let (referred, shared) = (Bits::new(graph.rows()), Bits::new(graph.rows()));
        referred.insert(ObjectIndex::NULL);
        let (counts_all, live, unreachable, reached) = Default::default();
        let mut liveness = Self { counts_all, live, unreachable, referred, shared, reached };

        let roots = graph.roots.iter().map(|&(object, _)| object).chain(graph.mirrors());
        traverse(roots.filter(|&root| liveness.refer_to(root)).collect(), |object, stack| {
            for &target in graph.references(object) {
                if liveness.refer_to(target) {
                    stack.push(target);
                }
            }
        });

        let all: Tally = graph.dump.tallies(&graph.sizes).into_iter().sum();
        liveness.unreachable = liveness.unreferred(graph, &graph.sizes);
        liveness.counts_all = liveness.reason_to_count_all(graph, all);
        liveness.live = all;
        if liveness.counts_all.is_some() {
            liveness.reached = liveness.referred.words().collect();
            liveness.count_references_of_unreachable(graph);
        } else {
            liveness.live.objects -= liveness.unreachable.objects;
            liveness.live.bytes -= liveness.unreachable.bytes;
        }
        liveness
    }

    fn unreferred(&self, graph: &Graph, sizes: &Sizes) -> Tally {
        let weigh = |object| Tally { objects: 1, bytes: graph.bytes_in(sizes, object) };
        graph.sweep().map(|rows| members(rows, |at| !self.referred.word(at)).map(weigh).sum::<Tally>()).sum()
    }

    /// The size of the live objects in the JVM of `sizes`. This looks at the garbage only.
    pub fn live_bytes_in(&self, graph: &Graph, sizes: &Sizes) -> u64 {
        let garbage = if self.counts_all.is_some() { 0 } else { self.unreferred(graph, sizes).bytes };
        graph.dump.tallies(sizes).into_iter().sum::<Tally>().bytes - garbage
    }

    /// Counts one reference. True if it is the first to its target.
    #[inline(always)]
    fn refer_to(&self, target: ObjectIndex) -> bool {
        if target == ObjectIndex::NULL {
            return false;
        }
        let is_first = self.referred.insert(target);
        if !is_first {
            self.shared.insert(target);
        }
        is_first
    }

    fn count_references_of_unreachable(&self, graph: &Graph) {
        graph.sweep().for_each(|rows| {
            let targets = members(rows, |at| self.stray_word(at)).flat_map(|object| graph.references(object));
            targets.for_each(|&target| _ = self.refer_to(target));
        });
    }

    fn reason_to_count_all(&self, graph: &Graph, all: Tally) -> Option<CountsAll> {
        let is_little = self.unreachable.bytes * 100 < all.bytes * MIN_GARBAGE_PERCENT;
        if graph.roots.is_empty() || !graph.dump.reader.damage().is_empty() {
            Some(CountsAll::RootsMissing)
        } else if is_little {
            Some(CountsAll::LittleGarbage)
        } else if graph.references_are_wiped() {
            Some(CountsAll::RootsMissing)
        } else {
            self.lacks_virtual_stacks(graph).then_some(CountsAll::VirtualThreadStacksMissing)
        }
    }

    /// Whether a reachable stack chunk belongs to a thread that has no roots. From 22 each has them.
    fn lacks_virtual_stacks(&self, graph: &Graph) -> bool {
        let chunks = graph.dump.census.stack_chunks.iter().filter(|&&(id, _)| self.referred.has(graph.index(id)));
        let rooted = graph.roots.iter().filter(|&&(object, kind)| {
            matches!(kind, RootKind::Thread { .. })
                && graph.class(graph.class_of(object)).name == "java.lang.VirtualThread"
        });
        graph.sizes.jvm.release.feature <= 21 && chunks.count() > rooted.count()
    }

    /// Whether an object is live.
    #[inline(always)]
    pub fn is_live(&self, object: ObjectIndex) -> bool {
        self.counts_all.is_some() || self.referred.has(object)
    }

    /// The live objects in one of the ranges of [`Graph::sweep`], of those whose bits `wanted` sets in each word.
    #[inline(always)]
    pub fn among(&self, rows: Range<usize>, wanted: impl Fn(usize) -> u64) -> impl Iterator<Item = ObjectIndex> {
        let all = if self.counts_all.is_some() { u64::MAX } else { 0 };
        members(rows, move |at| wanted(at) & (all | self.referred.word(at)) & !u64::from(at == 0))
    }

    /// Those of them that nothing refers to, which are live only where every object counts.
    pub fn unreferred_among(
        &self,
        rows: Range<usize>,
        wanted: impl Fn(usize) -> u64,
    ) -> impl Iterator<Item = ObjectIndex> {
        self.among(rows, move |at| wanted(at) & !self.referred.word(at))
    }

    /// Whether there are two or more such references.
    #[inline(always)]
    pub fn is_shared(&self, object: ObjectIndex) -> bool {
        self.shared.has(object)
    }

    /// The same for the objects from `64 * index`, a bit each.
    #[inline(always)]
    pub fn shared_word(&self, index: usize) -> u64 {
        self.shared.word(index)
    }

    /// Those of these objects that count as live although no root or class reaches them.
    #[inline(always)]
    pub fn stray_word(&self, index: usize) -> u64 {
        self.reached.get(index).map_or(0, |reached| !reached)
    }
}

impl Stored for Liveness {
    fn save(&self, saver: &mut impl Saver) {
        saver.value(self.counts_all.map_or(u8::MAX, |reason| reason as u8)).value([self.live, self.unreachable]);
        saver.column(&self.reached);
        [&self.referred, &self.shared].iter().for_each(|bits| bits.save(saver));
    }

    fn load(loader: &mut impl Loader) -> Option<Self> {
        let reasons = [CountsAll::LittleGarbage, CountsAll::RootsMissing, CountsAll::VirtualThreadStacksMissing];
        let (reason, [live, unreachable]): (u8, [Tally; 2]) = (loader.value()?, loader.value()?);
        let (counts_all, reached) = (reasons.into_iter().find(|&known| known as u8 == reason), loader.column()?);
        Some(Self {
            counts_all,
            live,
            unreachable,
            reached,
            referred: Bits::load(loader)?,
            shared: Bits::load(loader)?,
        })
    }
}

impl Graph {
    /// Whether a sanitiser has cleared the fields of objects, which shows in Strings that have no array.
    pub fn references_are_wiped(&self) -> bool {
        let Some(string) = self.dump.classes.by_name(STRING_CLASS) else { return false };
        let is_emptied =
            |&object: &ObjectIndex| self.references(object).iter().all(|&target| target == ObjectIndex::NULL);
        let emptied = self.sweep().map(|rows| self.of_class(rows, string).filter(is_emptied).count() as u64);
        emptied.sum::<u64>() * 2 > self.dump.instances(string)
    }
}

/// The rows whose bits are set, where `word` gives each 64 of them.
#[inline(always)]
fn members(rows: Range<usize>, word: impl Fn(usize) -> u64) -> impl Iterator<Item = ObjectIndex> {
    rows.clone().step_by(64).flat_map(move |first| {
        let mut bits = word(first / 64) & u64::MAX >> (64 - (rows.end - first).min(64));
        std::iter::from_fn(move || {
            let bit = bits.lowest_one()?;
            bits &= bits - 1;
            Some(ObjectIndex(first as u32 + bit))
        })
    })
}
