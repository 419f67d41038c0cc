//! A tree of retained sizes as a folding outline, from which the page's script draws a treemap.

use std::cmp::Reverse;

use askama::Template;
use heapfold_layout::STRING_CLASS;
use heapfold_model::names::source_name;
use heapfold_model::retained::Branch;
use heapfold_model::units::{bytes, count, percent};

use super::Text;
use crate::text::retained::owner;

const LIBRARY: &str = include_str!("../../../web/vendor/d3-hierarchy.min.js");
const LIBRARY_LICENCE: &str = include_str!("../../../web/vendor/d3-hierarchy.LICENSE");
const SCRIPT: &str = include_str!("../../../web/src/treemap.js");

/// The room for everything under the top level.
const TREE_BYTES: usize = 500_000;

/// The most that a branch's figures and markup take.
const BRANCH_BYTES: usize = 220;

#[derive(Template)]
#[template(path = "treemap.html")]
pub struct Treemap {
    top: Node,
}

#[derive(Template)]
#[template(path = "treemap_node.html")]
struct Node {
    name: Text,
    objects: Text,
    /// Its class in the style sheet.
    kind: &'static str,
    retained_bytes: u64,
    share: String,
    children: Vec<Node>,
}

impl Treemap {
    pub fn new(tree: &Branch) -> Self {
        let (whole_bytes, closed_bytes) = (tree.retained_bytes, largest_closed(tree));
        Self {
            top: Node { children: parts(tree, whole_bytes, closed_bytes), ..Node::new(tree, whole_bytes, u64::MAX) },
        }
    }
}

impl Node {
    /// Only a branch that retains more than `closed_bytes` keeps its children.
    fn new(branch: &Branch, whole_bytes: u64, closed_bytes: u64) -> Self {
        let [name, objects] = labels(branch);
        let kind = match branch.class.as_deref() {
            None => "rest",
            Some(STRING_CLASS) => "strings",
            Some(class) if class.starts_with('[') && !class.ends_with(';') => "arrays",
            Some(_) => "objects",
        };
        let is_open = branch.retained_bytes > closed_bytes && !branch.children.is_empty();
        let children = if is_open { parts(branch, whole_bytes, closed_bytes) } else { Vec::new() };
        let retained_bytes = branch.retained_bytes;
        Self { name, objects, kind, retained_bytes, share: percent(retained_bytes, whole_bytes), children }
    }
}

/// A branch's children, and what they leave of it, so that the parts add up.
fn parts(branch: &Branch, whole_bytes: u64, closed_bytes: u64) -> Vec<Node> {
    let left = |figure: fn(&Branch) -> u64| figure(branch).saturating_sub(branch.children.iter().map(figure).sum());
    let (own_bytes, objects) = (left(|part| part.retained_bytes), left(|part| part.retained_objects));
    let own = (own_bytes > 0).then(|| Branch::unnamed("(own structure)".to_owned(), objects, own_bytes, objects));
    branch.children.iter().chain(&own).map(|part| Node::new(part, whole_bytes, closed_bytes)).collect()
}

fn labels(branch: &Branch) -> [Text; 2] {
    let objects = match &branch.class {
        Some(class) => format!("{} × {}", count(branch.objects), source_name(class)),
        None => format!("{} objects", count(branch.retained_objects)),
    };
    [owner(&branch.name, &branch.via).into(), objects.into()]
}

/// Opens branches, the largest first, and returns the size of the first whose children find no room.
fn largest_closed(tree: &Branch) -> u64 {
    let (mut branches, mut pending) = (Vec::new(), Vec::from_iter(&tree.children));
    while let Some(branch) = pending.pop() {
        pending.extend(&branch.children);
        branches.push(branch);
    }
    branches.sort_by_key(|branch| Reverse(branch.retained_bytes));
    let page_bytes = |branch| BRANCH_BYTES + labels(branch).iter().map(Text::page_bytes).sum::<usize>();
    let mut used = 0;
    let overflowing = branches.into_iter().find(|branch| {
        let own_structure = if branch.children.is_empty() { 0 } else { BRANCH_BYTES };
        used += own_structure + branch.children.iter().map(page_bytes).sum::<usize>();
        used > TREE_BYTES
    });
    overflowing.map_or(0, |branch| branch.retained_bytes)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_tree_of_long_names_keeps_its_largest_branches_open() {
        let name = "<".repeat(65_000);
        let branch = |size| Branch { class: Some(name.clone()), ..Branch::unnamed(name.clone(), 1, size, 1) };
        let parent = |size| Branch { children: vec![branch(1); 30], ..branch(size) };
        let treemap = Treemap::new(&Branch { children: (100..110).rev().map(parent).collect(), ..branch(5000) });
        let open: Vec<_> = treemap.top.children.iter().map(|node| node.children.len()).collect();
        assert_eq!(open, [31, 31, 0, 0, 0, 0, 0, 0, 0, 0, 0]);
        assert!(treemap.render().unwrap().len() < TREE_BYTES);
    }
}
