//! The graph of direct calls, its cycles, and an order in which to work through it from the leaves.
//!
//! One depth-first search gives both. It finds the strongly connected components by Tarjan's algorithm: a function
//! stays on the `open` stack until the first one visited of its component is done. So a callee that is still open
//! after its visit can reach its caller, and the caller is recursive. Only functions with bodies are nodes.

use crate::engine::Program;
use ingot_bitcode::ir::GlobalId;
use rayon::prelude::*;

pub struct CallGraph {
    /// Callees before callers, except along the edges that close a cycle.
    pub postorder: Vec<GlobalId>,
    callees: Vec<Vec<GlobalId>>,
    components: Vec<u32>,
    recursive: Vec<bool>,
}

const UNSEEN: u32 = u32::MAX;

impl CallGraph {
    pub fn new(program: &Program<'_>) -> Self {
        let callees = (0..program.len()).into_par_iter().map(|index| {
            program.callees(GlobalId::new(index)).filter(|&callee| program.interface(callee).has_body()).collect()
        });
        let components = vec![UNSEEN; program.len()];
        let recursive = vec![false; program.len()];
        let mut graph = Self { postorder: Vec::new(), callees: callees.collect(), components, recursive };
        // Starting from the roots makes the edges that point back towards them the ones that close cycles.
        let (roots, others): (Vec<_>, Vec<_>) = program.functions().into_iter().partition(|&id| program.facts(id).root);
        graph.search(roots.into_iter().chain(others));
        graph
    }

    /// Tarjan's algorithm, with an explicit stack so that call chains may be of any depth.
    fn search(&mut self, starts: impl Iterator<Item = GlobalId>) {
        let mut numbers = vec![UNSEEN; self.callees.len()];
        let mut lowest = numbers.clone();
        let mut open = Vec::new();
        let mut path = Vec::new();
        let mut count = 0;
        for start in starts {
            if numbers[start.index()] == UNSEEN {
                path.push((start, 0));
            }
            while let Some((id, next)) = path.pop() {
                let at = id.index();
                if next == 0 {
                    numbers[at] = count;
                    lowest[at] = count;
                    count += 1;
                    open.push(id);
                } else if let callee = self.callees[at][next - 1].index()
                    && self.components[callee] == UNSEEN
                {
                    lowest[at] = lowest[at].min(lowest[callee]);
                    self.recursive[at] = true;
                }
                if let Some(&callee) = self.callees[at].get(next) {
                    path.push((id, next + 1));
                    if numbers[callee.index()] == UNSEEN {
                        path.push((callee, 0));
                    }
                    continue;
                }
                self.postorder.push(id);
                if lowest[at] == numbers[at] {
                    while let Some(member) = open.pop_if(|member| numbers[member.index()] >= numbers[at]) {
                        self.components[member.index()] = numbers[at];
                    }
                }
            }
        }
    }

    pub fn callees(&self, id: GlobalId) -> &[GlobalId] {
        &self.callees[id.index()]
    }

    /// Whether direct calls can lead from the function back to itself.
    pub fn is_recursive(&self, id: GlobalId) -> bool {
        self.recursive[id.index()]
    }

    /// The number of functions in the cycle that each function is in.
    pub fn component_sizes(&self) -> Vec<u32> {
        let mut counts = vec![0; self.postorder.len()];
        for id in &self.postorder {
            counts[self.components[id.index()] as usize] += 1;
        }
        self.components.iter().map(|&number| counts.get(number as usize).copied().unwrap_or(0)).collect()
    }

    /// Groups that can each be worked on in parallel, every function after its callees. A cycle is cut where the
    /// search closed it, so one huge cycle spreads over many layers and stays parallel.
    pub fn layers(&self) -> Vec<Vec<GlobalId>> {
        let mut heights = vec![None; self.callees.len()];
        let mut layers: Vec<Vec<GlobalId>> = Vec::new();
        for &id in &self.postorder {
            let below = self.callees(id).iter().filter_map(|callee| heights[callee.index()]).max();
            let height = below.map_or(0, |below: usize| below + 1);
            heights[id.index()] = Some(height);
            if height == layers.len() {
                layers.push(Vec::new());
            }
            layers[height].push(id);
        }
        layers
    }
}
