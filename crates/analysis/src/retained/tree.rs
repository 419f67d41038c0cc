//! Nests parts within parts, the largest first, until a limit is reached.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use heapfold_graph::Tally;
use heapfold_layout::STRING_CLASS;
use heapfold_model::retained::Branch;
use heapfold_model::units::number;

use super::Retention;
use super::parts::Part;

/// How large a tree may grow.
#[derive(Clone, Copy, Debug)]
pub struct TreeLimits {
    /// No branch is opened once there are this many.
    pub branches: usize,
    /// The children that a branch names. One more sums up the rest.
    pub children: usize,
    /// The levels under the top.
    pub depth: usize,
    /// A branch with less than this share of the whole is not opened.
    pub smallest_share: f64,
}

impl TreeLimits {
    /// Enough to zoom in on a treemap, in a few hundred kilobytes of JSON.
    pub const TREEMAP: Self = Self { branches: 1500, children: 30, depth: 10, smallest_share: 0.0005 };
}

/// A branch while the tree grows. A child comes after its parent.
struct Shoot {
    branch: Branch,
    parent: Option<usize>,
    depth: usize,
    unopened: Option<Part>,
}

impl Retention<'_> {
    /// The branches for the parts of something that retains `whole_bytes`.
    pub(super) fn grow(&self, parts: Vec<Part>, whole_bytes: u64, limits: TreeLimits) -> Vec<Branch> {
        let (mut shoots, mut openable) = (Vec::<Shoot>::new(), BinaryHeap::new());
        let mut next = Some((None, parts));
        while let Some((parent, mut parts)) = next {
            let depth = parent.map_or(1, |parent: usize| shoots[parent].depth + 1);
            let rest = parts.split_off(parts.len().min(limits.children));
            for part in parts {
                let is_large = part.retained.bytes as f64 >= whole_bytes as f64 * limits.smallest_share;
                if is_large && depth < limits.depth && self.graph.class(part.class).name != STRING_CLASS {
                    openable.push((part.retained.bytes, Reverse(shoots.len())));
                }
                shoots.push(Shoot { branch: self.branch(&part), parent, depth, unopened: Some(part) });
            }
            shoots.extend(remainder(&rest).map(|branch| Shoot { branch, parent, depth, unopened: None }));

            next = openable.pop().filter(|_| shoots.len() < limits.branches).and_then(|(bytes, Reverse(at))| {
                Some((Some(at), self.parts(&shoots[at].unopened.take()?.members, bytes)))
            });
        }

        let mut top = Vec::new();
        while let Some(Shoot { mut branch, parent, .. }) = shoots.pop() {
            branch.children.reverse();
            parent.map_or(&mut top, |parent| &mut shoots[parent].branch.children).push(branch);
        }
        top.reverse();
        top
    }

    fn branch(&self, part: &Part) -> Branch {
        let Tally { objects, bytes } = part.retained;
        Branch {
            class: Some(self.class_name(part.class)),
            id: Some(self.graph.id(part.largest).to_string()),
            via: self.names(&part.via),
            ..Branch::unnamed(self.owners.name(part.owner), part.members.len() as u64, bytes, objects)
        }
    }
}

fn remainder(parts: &[Part]) -> Option<Branch> {
    let members: u64 = parts.iter().map(|part| part.members.len() as u64).sum();
    let Tally { objects, bytes } = parts.iter().map(|part| part.retained).sum();
    (members > 0).then(|| Branch::unnamed(format!("({} more)", number(parts.len() as u64)), members, bytes, objects))
}
