//! Cuts the optimized program into small modules that can be compiled independently, and hands each to the code
//! generator to prepare.

mod aliases;
mod backends;
mod debug;
mod extract;
mod groups;
mod kernels;
mod manifest;
mod names;
mod plan;
mod reuse;
mod target;

pub use debug::{Export, TypeLinks};
pub use extract::RESHAPED;
pub use reuse::Store;

use crate::analysis::{CallGraph, Uses, assign_heat};
use crate::config::Config;
use crate::engine::{Program, stale};
use crate::session::Session;
use debug::{Claim, DebugPlan};
use ingot_bitcode::ir::{Attr, UnnamedAddr};
use ingot_codegen::{CodeGenerator, Level, Obstacle, Prepared};
use ingot_diagnostics::Result;
use manifest::{Manifests, Materializer, Purpose};
use names::Names;
use plan::Plan;
use rayon::prelude::*;
use reuse::{Cached, Entry};

/// The average weight of a partition. A job has a fixed cost of about a hundred.
const TARGET_WEIGHT: u64 = 3000;
/// Few large modules take less room than many small ones.
const STORED_WEIGHT: u64 = 200_000;

/// A partition as its code generator has prepared it. It holds no IR.
pub struct PreparedPartition {
    pub prepared: Prepared,
    /// The inputs whose definitions it holds, as indices into the request's.
    pub inputs: Vec<usize>,
    /// Its code depends on nothing else: it has no assembly that includes a file.
    pub is_self_contained: bool,
    /// What must be done to its object's debug info once all objects are there. See [`Config::share_types`].
    pub type_links: TypeLinks,
}

/// A partition that has been compiled before.
pub struct Reused {
    /// What [`Store::object_key`] said of it.
    pub key: u128,
    pub object: Vec<u8>,
    /// As [`PreparedPartition::inputs`].
    pub inputs: Vec<usize>,
    /// As [`PreparedPartition::type_links`].
    pub type_links: TypeLinks,
}

/// One part of the program on its way to being an object.
pub enum Piece {
    New(PreparedPartition),
    Reused(Reused),
}

impl Piece {
    pub fn type_links(&self) -> &TypeLinks {
        match self {
            Self::New(partition) => &partition.type_links,
            Self::Reused(reused) => &reused.type_links,
        }
    }
}

impl PreparedPartition {
    /// A whole input that Ingot cannot model.
    pub fn unmodelled(input: usize, bitcode: &[u8], generator: &dyn CodeGenerator) -> Result<Self> {
        let prepared = generator.prepare_unmodelled(bitcode)?.into();
        Ok(Self { prepared, inputs: vec![input], is_self_contained: false, type_links: TypeLinks::default() })
    }
}

pub fn partition(
    program: &mut Program<'_>,
    session: &mut Session<'_>,
    generator: &dyn CodeGenerator,
    store: Option<&dyn Store>,
) -> Vec<Piece> {
    let config = session.config;
    let uses = Uses::new(program);
    assign_heat(program, &uses, &CallGraph::new(program));
    for id in program.functions() {
        program.untracked_mut(id).has_only_known_calls = uses.has_only_known_calls(program, id);
        let is_for_debugging = config.level == Level::O0
            || program.function_attributes(id).has_any(&[Attr::OptimizeNone, Attr::OptimizeForDebugging]);
        if is_for_debugging {
            // Folded with its twin, it would stop at the twin's breakpoints.
            program.interface_mut(id).unnamed_addr = UnnamedAddr::None;
        } else if uses.has_only_known_calls(program, id) {
            // This lets the linker fold it with other code that compiles to the same bytes.
            program.interface_mut(id).unnamed_addr = UnnamedAddr::Global;
        }
    }
    let mut obstacles = backends::choose(program, session, generator.screen());
    let plan = Plan::new(program, TARGET_WEIGHT, &mut obstacles);
    backends::report(program, session, &obstacles);
    prepare_all(program, config, plan, generator, store)
}

/// The program as bitcode modules, for a later link. Follows [`partition`].
pub fn for_storage(program: &Program<'_>) -> Vec<Vec<u8>> {
    let mut plan = Plan::new(program, STORED_WEIGHT, &mut vec![Some(Obstacle::Option); program.len()]);
    plan.parts.extend(debug::adopting_parts(program, &plan.parts));
    let manifests = Manifests { program, purpose: Purpose::Store, plan: &plan, names: Names::new(program, &plan) };
    let debug = DebugPlan::new(&manifests, &vec![None; plan.parts.len()]);
    let needed = plan.parts.par_iter().enumerate().filter(|&(number, part)| debug.is_needed(number, part));
    let inputs = Materializer::new(program);
    needed.map(|(number, part)| manifests.of(part).into_stored(inputs, debug.view(program.context, number))).collect()
}

fn prepare_all(
    program: &Program<'_>,
    config: &Config,
    mut plan: Plan,
    generator: &dyn CodeGenerator,
    store: Option<&dyn Store>,
) -> Vec<Piece> {
    debug::choose_sharing_parts(program, config, &mut plan.parts);
    let with_contents = plan.parts.len();
    plan.parts.extend(debug::adopting_parts(program, &plan.parts));
    let manifests = Manifests { program, purpose: Purpose::Compile, plan: &plan, names: Names::new(program, &plan) };
    let entries = plan.parts.par_iter().map(|part| Entry::new(program, store?, part, &manifests.of(part)));
    let entries: Vec<Option<Entry<'_>>> = entries.collect();
    let cached: Vec<Option<Cached>> = entries.par_iter().map(|entry| entry.as_ref()?.find()).collect();
    // These options are about the partitions themselves.
    let builds_all = config.save_temps || config.verify_each;
    let mut cached_claims = Vec::new();
    for cached in &cached {
        cached_claims.push(match cached {
            Some(cached) if !builds_all => Some(&cached.claims[..]),
            _ => None,
        });
    }
    let debug = DebugPlan::new(&manifests, &cached_claims);
    let pieces = cached.into_par_iter().zip(&entries).enumerate().map(|(number, (cached, entry))| {
        let part = &plan.parts[number];
        let Some(claims) = debug.claims_of(number) else {
            let (key, object) = cached?.object?;
            let type_links = debug.links_of(number);
            return Some(Piece::Reused(Reused { key, object, inputs: part.inputs(program), type_links }));
        };
        let partition = debug.is_needed(number, part).then(|| prepare(&manifests, &debug, number, generator));
        if let Some(entry) = entry
            && partition.as_ref().is_none_or(|partition| partition.is_self_contained)
        {
            let key = partition.as_ref().map(|partition| entry.store.object_key(&partition.prepared));
            remember(entry, cached, claims, key);
        }
        partition.map(Piece::New)
    });
    let mut pieces: Vec<Piece> = pieces.flatten_iter().collect();
    let adopting = pieces.len() - with_contents;
    move_to_front(&mut pieces, adopting);
    pieces
}

/// Records which object a partition came out as. If the cache said so already, it must have been right.
fn remember(entry: &Entry<'_>, cached: Option<Cached>, claims: &[Claim], key: Option<u128>) {
    match cached {
        Some(cached) if cached.claims == claims => {
            if cached.object.map(|(key, _)| key) != key {
                stale::give_up("a partition");
            }
        }
        _ => entry.add(claims, key),
    }
}

fn prepare(
    manifests: &Manifests<'_>,
    debug: &DebugPlan,
    number: usize,
    generator: &dyn CodeGenerator,
) -> PreparedPartition {
    let program = manifests.program;
    let part = &manifests.plan.parts[number];
    let manifest = manifests.of(part);
    let is_self_contained = manifest.is_self_contained();
    let partition =
        manifest.into_partition(Materializer::new(program), debug.view(program.context, number), part.weight);
    PreparedPartition {
        prepared: generator.prepare(partition),
        inputs: part.inputs(program),
        is_self_contained,
        type_links: debug.links_of(number),
    }
}

/// Moves the last pieces, which hold only debug info. Their empty `.text` is aligned, and would shift what follows it.
fn move_to_front(pieces: &mut [Piece], count: usize) {
    pieces.rotate_right(count);
    for piece in pieces {
        let links = match piece {
            Piece::New(partition) => &mut partition.type_links,
            Piece::Reused(reused) => &mut reused.type_links,
        };
        for Export::Type { partition, .. } | Export::Unit { partition, .. } in &mut links.stubs {
            *partition += count as u32;
        }
    }
}
