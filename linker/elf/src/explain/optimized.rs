//! Adds what the optimizer did away with, which no object shows any more.

use super::graph::{File, Graph, Node, Relation, State};
use ingot_diagnostics::remarks::{Definition, Outcome};
use rustc_hash::FxHashMap;

pub fn add_definitions(graph: &mut Graph, remarks: &[Definition]) {
    let mut files: FxHashMap<String, usize> = graph.files.iter().map(|file| file.name.clone()).zip(0..).collect();
    let mut gone = Vec::new();
    for (position, definition) in remarks.iter().enumerate() {
        let state = match definition.outcome {
            _ if graph.definitions.contains_key(&position) => continue,
            // Literals have no name that anyone would look for.
            _ if matches!(definition.name[..], [] | [b'.', ..]) => continue,
            Outcome::Merged(_) => State::Merged,
            _ if !definition.inlined_into.is_empty() => State::Inlined,
            // Private data is there, but has no symbol.
            Outcome::Kept => continue,
            Outcome::Unreached | Outcome::Removed => State::Removed,
        };
        let file = *files.entry(definition.input.clone()).or_insert_with(|| {
            graph.files.push(File { name: definition.input.clone(), library: None });
            graph.files.len() - 1
        });
        let node = graph.add(Node { name: definition.name.clone(), file, state, ..Node::default() });
        graph.definitions.insert(position, node);
        gone.push((node, definition));
    }
    for (node, definition) in gone {
        let mut hosts = Vec::new();
        if let Outcome::Merged(leader) = definition.outcome {
            hosts.push((leader, Relation::Merged));
        }
        hosts.extend(definition.inlined_into.iter().map(|&host| (host, Relation::Inlined)));
        for (host, relation) in hosts {
            if let Some(&host) = graph.definitions.get(&host) {
                graph.nodes[host].edges.push((node, relation));
            }
        }
    }
}

/// Bytes of code for each unit of the optimizer's sizes, as measured on the functions that it kept.
pub fn bytes_per_unit(graph: &Graph, remarks: &[Definition]) -> f64 {
    let mut bytes = 0;
    let mut units = 0;
    for (&position, &node) in &graph.definitions {
        let size = graph.nodes[node].size;
        let size_in_units = remarks[position].size_after;
        if size > 0 && size_in_units > 0 {
            bytes += size;
            units += u64::from(size_in_units);
        }
    }
    bytes as f64 / units.max(1) as f64
}
