//! Shortest paths, components, dominators and a spanning tree of random graphs: heaps, hash maps and union-find.

use driver::{Checksum, Random, rounds};
use petgraph::algo::{connected_components, dijkstra, dominators, kosaraju_scc, min_spanning_tree, tarjan_scc};
use petgraph::data::Element;
use petgraph::graph::{DiGraph, NodeIndex};

const NODES: usize = 3000;

fn main() {
    let mut random = Random::default();
    let mut checksum = Checksum::default();
    for _ in 0..rounds() {
        let mut graph = DiGraph::<(), u64>::new();
        let nodes: Vec<NodeIndex> = (0..NODES).map(|_| graph.add_node(())).collect();
        for edge in 0..3 * NODES {
            graph.add_edge(nodes[edge % NODES], nodes[random.below(NODES)], random.below(100) as u64);
        }
        for &start in &nodes[..3] {
            checksum.mix(dijkstra(&graph, start, None, |edge| *edge.weight()).values().sum());
        }
        checksum.mix(tarjan_scc(&graph).len() as u64);
        checksum.mix(kosaraju_scc(&graph).len() as u64);
        checksum.mix(connected_components(&graph) as u64);
        let tree = dominators::simple_fast(&graph, nodes[0]);
        checksum.mix(tree.immediately_dominated_by(nodes[0]).count() as u64);
        for element in min_spanning_tree(&graph) {
            if let Element::Edge { weight, .. } = element {
                checksum.mix(weight);
            }
        }
    }
    checksum.print();
}
