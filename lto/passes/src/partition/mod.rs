//! Cuts the optimized program into small modules that can be compiled independently, and hands each to the code
//! generator to prepare.

mod aliases;
mod debug;
mod extract;
mod names;
mod plan;
mod reuse;

pub use debug::{Export, TypeLinks};
pub use reuse::Reused;

use crate::analysis::{CallGraph, Uses, assign_heat};
use crate::config::{Config, Level};
use crate::link::rename_literals;
use crate::program::Program;
use crate::recall::Store;
use ingot_bitcode::ir::{Attr, UnnamedAddr};
use ingot_codegen::{CodeGenerator, Prepared};
use ingot_diagnostics::Result;
use rayon::prelude::*;

/// The average weight of a partition. A job has a fixed cost of about a hundred.
const TARGET_WEIGHT: u64 = 3000;
/// Few large modules take less room than many small ones.
const STORED_WEIGHT: u64 = 200_000;
/// The text attribute by which a stored function keeps [`crate::Facts::reshaped`].
pub const RESHAPED: &str = "ingot-reshaped";

#[derive(Clone, Copy, PartialEq)]
enum Purpose {
    Compile,
    Store,
}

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

    /// The partitions among some pieces. Without a [`Store`], that is all of them.
    pub(crate) fn partitions(pieces: Vec<Self>) -> Vec<PreparedPartition> {
        let new = pieces.into_iter().filter_map(|piece| match piece {
            Self::New(partition) => Some(partition),
            Self::Reused(_) => None,
        });
        new.collect()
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
    config: &Config,
    generator: &dyn CodeGenerator,
    store: Option<&dyn Store>,
) -> Vec<Piece> {
    rename_literals(program);
    let uses = Uses::new(program);
    assign_heat(program, &uses, &CallGraph::new(program));
    for id in program.functions() {
        let is_for_debugging = config.level == Level::O0
            || program.function_attributes(id).has_any(&[Attr::OptimizeNone, Attr::OptimizeForDebugging]);
        if is_for_debugging {
            // Folded with its twin, it would stop at the twin's breakpoints.
            program[id].unnamed_addr = UnnamedAddr::None;
        } else if uses.has_only_known_calls(program, id) {
            // This lets the linker fold it with other code that compiles to the same bytes.
            program[id].unnamed_addr = UnnamedAddr::Global;
        }
    }
    prepare_all(program, config, generator, store)
}

/// The program as bitcode modules, for a later link. Follows [`partition`].
pub fn for_storage(program: &Program<'_>) -> Vec<Vec<u8>> {
    let mut plan = plan::Plan::new(program, STORED_WEIGHT);
    plan.parts.extend(debug::adopting_parts(program, &plan.parts));
    let names = names::Names::new(program, &plan);
    let extractor = extract::Extractor { program, purpose: Purpose::Store, plan: &plan, names: &names };
    let debug = debug::DebugPlan::new(program, &plan, &vec![None; plan.parts.len()]);
    let needed = (0..plan.parts.len()).into_par_iter().filter(|&number| extractor.is_needed(number, &debug));
    needed.map(|number| extractor.store(number, &debug)).collect()
}

fn prepare_all(
    program: &Program<'_>,
    config: &Config,
    generator: &dyn CodeGenerator,
    store: Option<&dyn Store>,
) -> Vec<Piece> {
    let mut plan = plan::Plan::new(program, TARGET_WEIGHT);
    debug::choose_sharing_parts(program, config, &mut plan.parts);
    let with_contents = plan.parts.len();
    plan.parts.extend(debug::adopting_parts(program, &plan.parts));
    let names = names::Names::new(program, &plan);
    let extractor = extract::Extractor { program, purpose: Purpose::Compile, plan: &plan, names: &names };
    let keys: Vec<_> = plan.parts.par_iter().map(|part| store.zip(extractor.key(part))).collect();
    let found = plan
        .parts
        .par_iter()
        .zip(&keys)
        .map(|(part, key)| key.and_then(|(store, key)| extractor.find(store, part, key)));
    let found: Vec<_> = found.collect();
    let cached: Vec<_> = found.iter().map(|found| found.as_ref().map(|(claims, _)| &claims[..])).collect();
    let debug = debug::DebugPlan::new(program, &plan, &cached);
    let pieces = found.into_par_iter().zip(keys).enumerate().map(|(number, (found, key))| {
        let claims = debug.claims_of(number);
        if let Some((_, reused)) = found.filter(|_| claims.is_none()) {
            return reused.map(|reused| Piece::Reused(Reused { type_links: debug.links_of(number), ..reused }));
        }
        let partition = extractor.is_needed(number, &debug).then(|| extractor.prepare(number, &debug, generator));
        if let Some(((store, key), claims)) = key.zip(claims) {
            extractor.note(store, &plan.parts[number], key, claims, partition.as_ref());
        }
        partition.map(Piece::New)
    });
    let mut pieces: Vec<Piece> = pieces.flatten_iter().collect();
    let adopting = pieces.len() - with_contents;
    move_to_front(&mut pieces, adopting);
    pieces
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
