//! The shortest path from a root, by a breadth-first search over the dominator tree's nodes alone.
//!
//! An object in a twig has one referrer, so its path is that of the twig's node and a few known steps more.

use std::collections::VecDeque;

use heapfold_graph::ObjectIndex;
use heapfold_model::retained::Reach;
use rayon::prelude::*;

use crate::LiveHeap;
use crate::dominators::Dominators;

/// A referrer lies within this many objects as a rule, since the two were made or moved together.
const NEARBY_OBJECTS: usize = 1 << 12;

/// The objects from a root to `target`, and the weakest reference between them. Empty if no root reaches it.
pub(super) fn shortest(heap: &LiveHeap, dominators: &Dominators, target: ObjectIndex) -> (Vec<ObjectIndex>, Reach) {
    let mut backwards = vec![target];
    while let Some(&last) = backwards.last().filter(|&&last| dominators.number(last).is_none()) {
        let Some(referrer) = heap.liveness.is_live(last).then(|| only_referrer(heap, last)).flatten() else {
            return (Vec::new(), Reach::Unreachable);
        };
        backwards.push(referrer);
    }
    let Some((sources, reach)) = search(heap, dominators, backwards[backwards.len() - 1]) else {
        return (Vec::new(), Reach::Unreachable);
    };
    // A twig holds no weak referent, but it can hold a soft one.
    let is_referent = |&[object, referrer]: &[ObjectIndex; 2]| {
        let position = dominators.strengths().referent_position(heap.graph.class_of(referrer));
        position.is_some_and(|position| heap.graph.references(referrer)[position] == object)
    };
    let reach = if reach == Reach::Strong && backwards.array_windows().any(is_referent) { Reach::Soft } else { reach };
    let source = |&node: &ObjectIndex| Some(sources[dominators.number(node)?]).filter(|&source| source != node);
    let node = backwards.pop();
    backwards.extend(std::iter::successors(node, source));
    backwards.reverse();
    (backwards, reach)
}

fn only_referrer(LiveHeap { graph, liveness }: &LiveHeap, object: ObjectIndex) -> Option<ObjectIndex> {
    let refers = |&other: &ObjectIndex| graph.references(other).contains(&object);
    let first = usize::from(object).saturating_sub(NEARBY_OBJECTS) / 64 * 64;
    let nearby = liveness.among(first..graph.rows().min(first + 2 * NEARBY_OBJECTS), |_| u64::MAX).find(refers);
    nearby.or_else(|| {
        let holders = graph.bits_by_class(|class| graph.has_references(class));
        graph.sweep().find_map_any(|rows| liveness.among(rows, |word| holders[word]).find(refers))
    })
}

/// The node that each was first reached from, by its number, until `goal` is. A root is reached from itself.
fn search(heap: &LiveHeap, dominators: &Dominators, goal: ObjectIndex) -> Option<(Vec<ObjectIndex>, Reach)> {
    let (graph, strengths) = (&heap.graph, dominators.strengths());
    let mut sources = vec![ObjectIndex::NULL; dominators.nodes().len()];
    // References wait here by strength, and a weaker one is followed only when no stronger is left.
    let mut queues: [VecDeque<_>; 3] = Default::default();
    queues[0].extend(graph.roots.iter().map(|&(root, _)| root).chain(graph.mirrors()).map(|root| (root, root)));
    let mut weakest = 0;
    loop {
        let strength = queues.iter().position(|queue| !queue.is_empty())?;
        let (node, source) = queues[strength].pop_front()?;
        weakest = weakest.max(strength);
        let Some(number) = dominators.number(node).filter(|&number| sources[number] == ObjectIndex::NULL) else {
            continue;
        };
        sources[number] = source;
        if node == goal {
            return Some((sources, [Reach::Strong, Reach::Soft, Reach::Weak][weakest]));
        }
        let class = graph.class_of(node);
        let (referent, weak) = (strengths.referent_position(class), strengths.weak_position(class));
        for (position, &target) in graph.references(node).iter().enumerate() {
            if target != ObjectIndex::NULL
                && dominators.number(target).is_some_and(|number| sources[number] == ObjectIndex::NULL)
            {
                let strength = usize::from(referent == Some(position)) + usize::from(weak == Some(position));
                queues[strength].push_back((target, node));
            }
        }
    }
}
