//! Retained sizes, deep sizes and paths on seeded random graphs, against petgraph.

use heapfold_analysis::LiveHeap;
use heapfold_analysis::dominators::Dominators;
use heapfold_analysis::inspect::{Limits, inspect};
use heapfold_analysis::owners::Owners;
use heapfold_analysis::retained::Retention;
use heapfold_analysis::subject::Subject;
use heapfold_dump_builder::{HeapBuilder, Id};
use heapfold_graph::{Contents, Graph, ObjectIndex, Tally};
use heapfold_hprof::ObjectId;
use petgraph::algo::{dijkstra, dominators};
use petgraph::graph::{DiGraph, NodeIndex};
use petgraph::visit::{Dfs, NodeFiltered, Walker};

fn read(heap: &HeapBuilder) -> LiveHeap {
    LiveHeap::new(Graph::read(heap.reader(), Default::default(), Contents::None).unwrap())
}

/// The same arrays in a dump and in petgraph, where node 0 stands above the roots.
struct Twins {
    heap: LiveHeap,
    oracle: DiGraph<Id, ()>,
}

impl Twins {
    /// A tree, deep or bushy, with few or many more edges, and with some objects that no root reaches.
    fn random(seed: u64) -> Self {
        let mut random = fastrand::Rng::with_seed(seed);
        let (mut heap, mut oracle) = (HeapBuilder::jdk(21), DiGraph::new());
        let (count, nearness) = (random.usize(2..250), 1 << random.usize(0..9));
        let nodes: Vec<_> = (0..=count).map(|_| oracle.add_node(0)).collect();
        for child in (1..=count).filter(|child| child % 41 != 0) {
            oracle.add_edge(nodes[random.usize(child.saturating_sub(nearness)..child)], nodes[child], ());
        }
        for _ in 0..(count * 3) >> random.usize(0..7) {
            oracle.add_edge(nodes[random.usize(0..=count)], nodes[random.usize(1..=count)], ());
        }
        for &node in &nodes[1..] {
            // A long array is no twig, and the longest are searched in pieces.
            let spare = [0, 0, 0, 1, 7, 600][random.usize(0..6)] * if random.usize(0..30) == 0 { 5 } else { 1 };
            oracle[node] = heap.object_array(&vec![0; oracle.neighbors(node).count() + spare]);
        }
        for &node in &nodes[1..] {
            oracle.neighbors(node).enumerate().for_each(|(at, target)| heap.set(oracle[node], at, oracle[target]));
        }
        oracle.neighbors(nodes[0]).for_each(|root| heap.root(oracle[root]));
        Self { heap: read(&heap), oracle }
    }

    fn object(&self, node: NodeIndex) -> ObjectIndex {
        self.heap.graph.index(ObjectId(self.oracle[node]))
    }

    fn weigh(&self, nodes: impl Iterator<Item = NodeIndex>) -> Tally {
        nodes.map(|node| Tally { objects: 1, bytes: self.heap.graph.bytes(self.object(node)) }).sum()
    }

    /// What `start` reaches without some nodes.
    fn reached(&self, start: NodeIndex, without: &[NodeIndex]) -> Vec<NodeIndex> {
        let rest = NodeFiltered::from_fn(&self.oracle, |node| !without.contains(&node));
        Dfs::new(&rest, start).iter(&rest).collect()
    }
}

#[test]
fn every_dominator_and_retained_size_is_petgraph_s() {
    for seed in 0..200 {
        let (twins, top) = (Twins::random(seed), NodeIndex::new(0));
        let (ours, theirs) = (Dominators::of(&twins.heap), dominators::simple_fast(&twins.oracle, top));
        let reached = &twins.reached(top, &[])[1..];
        let mut retained = vec![Tally::default(); twins.oracle.node_count()];
        for &node in reached {
            theirs
                .dominators(node)
                .unwrap()
                .for_each(|above| retained[above.index()] += twins.weigh([node].into_iter()));
        }
        for &node in reached {
            assert_eq!(ours.retained(twins.object(node)), retained[node.index()], "seed {seed}");
            if let Some(dominator) = ours.dominator(twins.object(node)) {
                assert_eq!(dominator, twins.object(theirs.immediate_dominator(node).unwrap()), "seed {seed}");
            }
        }

        let gone: Vec<_> = reached.iter().copied().skip(1).step_by(17).collect();
        let kept = twins.reached(top, &gone);
        let objects: Vec<_> = gone.iter().map(|&node| twins.object(node)).collect();
        let freed = twins.weigh(reached.iter().copied().filter(|node| !kept.contains(node)));
        assert_eq!(ours.retained_together(&objects), freed, "seed {seed}");
    }
}

#[test]
fn deep_sizes_and_shortest_paths_are_petgraph_s() {
    for seed in 200..240 {
        let twins = Twins::random(seed);
        let (heap, owners) = (&twins.heap, Owners::of(&twins.heap).unwrap());
        let (retention, distances) =
            (Retention::of(heap, &owners), dijkstra(&twins.oracle, NodeIndex::new(0), None, |_| 1));
        for node in twins.oracle.node_indices().skip(1).step_by(13) {
            let subject = Subject::find(heap, &twins.oracle[node].to_string()).unwrap();
            let found =
                inspect(heap, &owners, retention.as_ref(), &subject, Limits { rows: 1, characters: 1 }).unwrap();
            assert_eq!(found.deep_bytes, twins.weigh(twins.reached(node, &[]).into_iter()).bytes, "seed {seed}");
            let steps: u64 = found.path.iter().map(|step| 1 + step.steps_omitted).sum();
            assert_eq!(steps, distances.get(&node).copied().unwrap_or(0), "seed {seed}");
        }
    }
}

/// Recursion would overflow this thread's stack, and quadratic work would take hours.
#[test]
fn a_long_list_linked_both_ways_is_retained_link_by_link() {
    const LINKS: u64 = 200_000;
    let mut heap = HeapBuilder::jdk(21);
    let class = heap.class_with_references("app.Link", &["previous", "next"]);
    let mut links = vec![heap.instance(class, &[])];
    for at in 0..LINKS as usize - 1 {
        links.push(heap.instance(class, &[links[at]]));
        heap.set(links[at], 1, links[at + 1]);
    }
    heap.root(links[0]);
    let heap = read(&heap);
    let dominators = Dominators::of(&heap);
    for (link, objects) in links.into_iter().zip((1..=LINKS).rev()) {
        assert_eq!(dominators.retained(heap.graph.index(ObjectId(link))), Tally { objects, bytes: objects * 24 });
    }
}
