//! Immediate dominators from a depth-first tree, by Georgiadis's Semi-NCA.
//!
//! A node's *semidominator* is the lowest node with a path to it through higher nodes only. Its dominator is the
//! nearest common ancestor of its parent and its semidominator in the dominator tree of the lower nodes.

use rayon::prelude::*;

use super::{Number, TOP};

/// Each node's immediate dominator, given its parent and the edges outside the tree as target and source.
pub(super) fn dominators(parents: Vec<Number>, other_edges: Vec<(Number, Number)>) -> Vec<Number> {
    let semis = semidominators(&parents, other_edges);
    let mut dominators = parents;

    // A plain climb is quadratic where a long queue's items are also in a map. Skew-binary jumps (Myers, 1983)
    // make each one logarithmic.
    let (mut jumps, mut depths) = (vec![TOP; semis.len()], vec![0u32; semis.len()]);
    for (node, &semi) in semis.iter().enumerate().skip(1) {
        let mut above = dominators[node] as usize;
        while above > semi as usize {
            above = if jumps[above] >= semi { jumps[above] } else { dominators[above] } as usize;
        }
        let (once, twice) = (jumps[above] as usize, jumps[jumps[above] as usize] as usize);
        let doubles = depths[above] - depths[once] == depths[once] - depths[twice];
        dominators[node] = above as Number;
        jumps[node] = if doubles { twice } else { above } as Number;
        depths[node] = depths[above] + 1;
    }
    dominators
}

fn semidominators(parents: &[Number], mut edges: Vec<(Number, Number)>) -> Vec<Number> {
    edges.par_sort_unstable_by_key(|&(target, _)| target);
    let mut semis = parents.to_vec();
    let mut forest = Forest { ancestors: parents.to_vec(), lowest: parents.to_vec(), path: Vec::new() };
    for into_one in edges.chunk_by(|a, b| a.0 == b.0).rev() {
        let node = into_one[0].0;
        let offers =
            into_one.iter().map(|&(_, source)| if source <= node { source } else { forest.lowest(source, node) });
        let semi = offers.fold(semis[node as usize], Number::min);
        (semis[node as usize], forest.lowest[node as usize]) = (semi, semi);
    }
    semis
}

/// The tree's nodes above some number, with paths that shorten as they are climbed.
struct Forest {
    ancestors: Vec<Number>,
    /// The lowest semidominator from each node up to, but without, its ancestor.
    lowest: Vec<Number>,
    path: Vec<Number>,
}

impl Forest {
    /// The lowest semidominator of `start` and those of its ancestors that are above `floor`.
    #[inline]
    fn lowest(&mut self, start: Number, floor: Number) -> Number {
        let mut node = start as usize;
        while self.ancestors[node] > floor {
            self.path.push(node as Number);
            node = self.ancestors[node] as usize;
        }
        let (ancestor, mut lowest) = (self.ancestors[node], self.lowest[node]);
        while let Some(below) = self.path.pop() {
            lowest = lowest.min(self.lowest[below as usize]);
            (self.ancestors[below as usize], self.lowest[below as usize]) = (ancestor, lowest);
        }
        lowest
    }
}
