//! Orders sections so that callers lie near their callees, by call-chain clustering (Ottoni and Maher, CGO 2017).
//!
//! Each section starts as a cluster, whose density is its calls received for each byte. From the densest down, a section's
//! cluster is appended to that of its most frequent caller, unless that would make it too large or thin the caller's out.
//! The clusters are then laid out by density.

use ingot_linker_common::ids::SectionId;
use rustc_hash::FxHashMap;

const MAX_CLUSTER_SIZE: u64 = 1 << 20;
/// By how much a merge may lower the density of the caller's cluster.
const MAX_THINNING: f64 = 8.0;
/// A caller with a smaller share of a section's calls does not draw it.
const MIN_SHARE: f64 = 0.1;

pub struct Edge {
    pub from: SectionId,
    pub to: SectionId,
    pub weight: u64,
}

struct Cluster {
    /// Empty once it has been appended to another.
    members: Vec<SectionId>,
    size: u64,
    weight: f64,
    /// The cluster that has taken it in, or else itself.
    leader: usize,
    /// The most frequent caller of its first section, with its share of the calls.
    caller: Option<(usize, f64)>,
}

impl Cluster {
    fn density(&self) -> f64 {
        self.weight / self.size.max(1) as f64
    }
}

/// Every section that an edge names, in its order.
pub fn order(edges: &[Edge], size_of: impl Fn(SectionId) -> u64) -> Vec<SectionId> {
    let mut clusters = initial_clusters(edges, size_of);
    let mut numbers: Vec<usize> = (0..clusters.len()).collect();
    numbers.sort_by(|&a, &b| clusters[b].density().total_cmp(&clusters[a].density()));
    for callee in numbers {
        let Some((caller, _)) = clusters[callee].caller.filter(|&(_, share)| share > MIN_SHARE) else { continue };
        let caller = leader(&mut clusters, caller);
        let size = clusters[caller].size + clusters[callee].size;
        let weight = clusters[caller].weight + clusters[callee].weight;
        if caller == callee
            || size > MAX_CLUSTER_SIZE
            || weight / (size as f64) < clusters[caller].density() / MAX_THINNING
        {
            continue;
        }
        let members = std::mem::take(&mut clusters[callee].members);
        clusters[callee].leader = caller;
        clusters[caller].members.extend(members);
        clusters[caller].size = size;
        clusters[caller].weight = weight;
    }
    clusters.sort_by(|a, b| b.density().total_cmp(&a.density()));
    clusters.into_iter().flat_map(|cluster| cluster.members).collect()
}

fn initial_clusters(edges: &[Edge], size_of: impl Fn(SectionId) -> u64) -> Vec<Cluster> {
    let mut numbers: FxHashMap<SectionId, usize> = FxHashMap::default();
    let mut clusters = Vec::new();
    let mut weights: FxHashMap<(usize, usize), f64> = FxHashMap::default();
    for edge in edges {
        let [from, to] = [edge.from, edge.to].map(|section| {
            *numbers.entry(section).or_insert_with(|| {
                let leader = clusters.len();
                clusters.push(Cluster {
                    members: vec![section],
                    size: size_of(section),
                    weight: 0.0,
                    leader,
                    caller: None,
                });
                leader
            })
        });
        let weight = weights.entry((from, to)).or_default();
        *weight += edge.weight as f64;
        let callee = &mut clusters[to];
        callee.weight += edge.weight as f64;
        if from != to && callee.caller.is_none_or(|(_, most)| *weight > most) {
            callee.caller = Some((from, *weight));
        }
    }
    for cluster in &mut clusters {
        if let Some((_, calls)) = &mut cluster.caller {
            *calls /= cluster.weight;
        }
    }
    clusters
}

/// Halves the path as it goes.
fn leader(clusters: &mut [Cluster], mut number: usize) -> usize {
    while clusters[number].leader != number {
        let further = clusters[clusters[number].leader].leader;
        clusters[number].leader = further;
        number = further;
    }
    number
}
