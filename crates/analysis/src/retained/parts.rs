//! Cuts what some objects retain into parts that a programmer knows.
//!
//! Classes, a collection's tables and nodes, and the further links of a linked structure are seen through. Objects
//! with the same owner and class form one part. An object that is little more than the way to a field further down
//! gives way to its own parts. No part lies within another, so their sizes add up.

use std::cmp::Reverse;

use hashbrown::HashMap;
use heapfold_graph::{ClassIndex, ObjectIndex, Tally};
use rayon::prelude::*;

use super::Retention;
use crate::owners::Owner;

/// An object with this share of the whole is a part by itself, whatever its siblings.
const OWN_PART_PERCENT: u64 = 10;

/// A chain goes on while the next object holds this share of the one before.
const CHAIN_PERCENT: u64 = 90;
const MAX_CHAIN_LINKS: usize = 16;

/// The objects that a task takes at least.
const TASK_OBJECTS: usize = 1 << 12;

/// Objects of one class and one owner.
pub(super) struct Part {
    pub owner: Owner,
    pub class: ClassIndex,
    /// The owners of the chain that was folded to get here, outermost first.
    pub via: Vec<Owner>,
    pub members: Vec<ObjectIndex>,
    pub retained: Tally,
    /// The member that retains most.
    pub largest: ObjectIndex,
}

type Siblings = HashMap<(Owner, ClassIndex), Vec<ObjectIndex>>;

impl Retention<'_> {
    /// The parts of what `parents` retain, which is `whole_bytes`, largest first.
    pub(super) fn parts(&self, parents: &[ObjectIndex], whole_bytes: u64) -> Vec<Part> {
        let mut parts = Vec::new();
        let mut pending = self.unfolded_parts(parents, whole_bytes, &[]);
        while let Some(part) = pending.pop() {
            match part.members[..] {
                [only] if part.via.len() < MAX_CHAIN_LINKS && self.leads_to_a_field(only, part.owner) => {
                    let is_named = part.via.last() == Some(&part.owner);
                    let via: Vec<_> = part.via.into_iter().chain((!is_named).then_some(part.owner)).collect();
                    pending.extend(self.unfolded_parts(&[only], whole_bytes, &via));
                }
                _ => parts.push(part),
            }
        }
        parts.sort_unstable_by_key(|part| (Reverse(part.retained.bytes), part.largest));
        parts
    }

    fn unfolded_parts(&self, parents: &[ObjectIndex], whole_bytes: u64, via: &[Owner]) -> Vec<Part> {
        let own_part_bytes = (whole_bytes * OWN_PART_PERCENT).div_ceil(100);
        let mut parts = Vec::new();
        for ((owner, class), mut members) in self.siblings(parents) {
            let part =
                |members, retained, largest| Part { owner, class, via: via.to_vec(), members, retained, largest };
            let weight = self.weigh(&members, own_part_bytes);
            if !weight.large.is_empty() {
                members.retain(|member| !weight.large.contains(member));
            }
            parts.extend(weight.large.iter().map(|&large| part(vec![large], self.dominators.retained(large), large)));
            parts.extend((!members.is_empty()).then(|| part(members, weight.rest, weight.largest_of_rest.1.0)));
        }
        parts
    }

    /// The objects right under `parents`, past what is seen through.
    fn siblings(&self, parents: &[ObjectIndex]) -> Siblings {
        let gather = |piece: &[ObjectIndex]| {
            let (mut siblings, mut opened) = (Siblings::new(), Vec::new());
            for &first in piece {
                let (class, container) = (self.graph.class_of(first), self.owners.owner_of_container(first));
                opened.push(first);
                while let Some(parent) = opened.pop() {
                    self.for_each_child(parent, |child, owner| {
                        let child_class = self.graph.class_of(child);
                        let is_plumbing = match container {
                            Some(own) => own.place() == owner && self.owners.owner_of_container(child).is_some(),
                            None => child_class == class || child_class == ClassIndex::MIRROR,
                        };
                        if is_plumbing {
                            opened.push(child)
                        } else {
                            siblings.entry((owner, child_class)).or_default().push(child)
                        }
                    });
                }
            }
            siblings
        };
        let mut siblings = Siblings::new();
        for (key, members) in parents.par_chunks(TASK_OBJECTS).map(gather).collect::<Vec<_>>().into_iter().flatten() {
            siblings.entry(key).or_default().extend(members);
        }
        siblings
    }

    #[inline(always)]
    fn for_each_child(&self, parent: ObjectIndex, mut visit: impl FnMut(ObjectIndex, Owner)) {
        self.owners.for_each_held(parent, |target, owner| {
            if self.dominators.number(target).is_none() {
                visit(target, self.owners.owner_of_container(target).unwrap_or(owner).place());
            }
        });
        for node in self.dominators.child_nodes(parent) {
            visit(node, self.holder(node).unwrap_or(self.owners.nothing()));
        }
    }

    fn weigh(&self, members: &[ObjectIndex], own_part_bytes: u64) -> Weight {
        let weigh_piece = |piece: &[ObjectIndex]| {
            let mut weight = Weight::default();
            for &member in piece {
                let retained = self.dominators.retained(member);
                if retained.bytes >= own_part_bytes {
                    weight.large.push(member);
                } else {
                    weight.rest += retained;
                    weight.largest_of_rest = weight.largest_of_rest.max((retained.bytes, Reverse(member)));
                }
            }
            weight
        };
        members.par_chunks(TASK_OBJECTS).map(weigh_piece).reduce(Weight::default, |mut sum, weight| {
            sum.large.extend(weight.large);
            sum.rest += weight.rest;
            sum.largest_of_rest = sum.largest_of_rest.max(weight.largest_of_rest);
            sum
        })
    }

    /// Whether nearly all that an object retains is in one of the program's fields further down.
    fn leads_to_a_field(&self, object: ObjectIndex, owner: Owner) -> bool {
        let bytes = |object| self.dominators.retained(object).bytes;
        let next = |&link: &ObjectIndex| {
            let whole = bytes(link);
            self.dominators.child_nodes(link).find(|&child| bytes(child) * 100 >= whole * CHAIN_PERCENT)
        };
        let chain: Vec<_> = std::iter::successors(Some(object), next).take(MAX_CHAIN_LINKS).collect();
        // A linked structure is named by the way into it, and not by one of its links.
        let recurs = |at: usize| {
            let class = self.graph.class_of(chain[at]);
            self.owners.owner_of_container(chain[at]).is_none()
                && chain[at + 1..].iter().any(|&later| self.graph.class_of(later) == class)
        };
        let links = (1..chain.len()).take_while(|&at| !recurs(at - 1));
        links
            .filter_map(|at| self.holder(chain[at]))
            .any(|field| field != owner && field.is_programs() && field.is_direct())
    }
}

#[derive(Default)]
struct Weight {
    large: Vec<ObjectIndex>,
    rest: Tally,
    largest_of_rest: (u64, Reverse<ObjectIndex>),
}
