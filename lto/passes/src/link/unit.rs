//! The modules of the inputs, as far as their symbols, and the failures of reading them.

use super::assembly_text::ModuleAssembly;
use ingot_bitcode::ir::GlobalId;
use ingot_bitcode::read::{File, Outline};
use ingot_lto_interface::Input;
use rayon::prelude::*;
use rustc_hash::FxHashMap;
use std::sync::OnceLock;
use twox_hash::XxHash3_64;

/// Why an input could not join the program.
pub struct Failure {
    pub input: usize,
    pub error: ingot_bitcode::Error,
}

pub type Outcome<T> = Result<T, Vec<Failure>>;

/// One module of one input.
pub struct Unit<'a> {
    pub input: usize,
    pub outline: Outline<'a>,
    /// See [`Source::identity`](crate::engine::Source::identity).
    pub identity: u64,
    pub assembly: ModuleAssembly,
    /// Its locals by name, which only assembly text needs.
    pub locals: OnceLock<FxHashMap<Box<[u8]>, GlobalId>>,
    /// For each comdat of the outline, whether the link chose another input's copy.
    pub lost_comdats: OnceLock<Vec<bool>>,
}

/// Keeps all failures, in an order that does not depend on the threads.
pub fn all<T: Send>(outcomes: impl IndexedParallelIterator<Item = Outcome<T>>) -> Outcome<Vec<T>> {
    let mut values = Vec::new();
    let mut failures = Vec::new();
    for outcome in outcomes.collect::<Vec<_>>() {
        match outcome {
            Ok(value) => values.push(value),
            Err(more) => failures.extend(more),
        }
    }
    if failures.is_empty() { Ok(values) } else { Err(failures) }
}

pub fn outline<'a>(inputs: &[Input<'a>], opaque: &[bool]) -> Outcome<Vec<Unit<'a>>> {
    let files = all(inputs.par_iter().enumerate().map(|(input, file)| {
        if opaque[input] {
            return Ok(Vec::new());
        }
        File::read(file.bytes).map(|file| file.modules).map_err(|error| vec![Failure { input, error }])
    }))?;
    check_dialects(&files)?;
    let mut units = Vec::new();
    // Modules from files of one name are told apart by their order.
    let mut counts: FxHashMap<Vec<u8>, u64> = FxHashMap::default();
    for (input, modules) in files.into_iter().enumerate() {
        for outline in modules {
            let count = counts.entry(file_name(&outline).into()).or_default();
            let identity = XxHash3_64::oneshot_with_seed(*count, file_name(&outline));
            *count += 1;
            let assembly = ModuleAssembly::new(&outline);
            units.push(Unit {
                input,
                outline,
                identity,
                assembly,
                locals: OnceLock::new(),
                lost_comdats: OnceLock::new(),
            });
        }
    }
    Ok(units)
}

/// A program has one dialect, since the same words may mean less to an older release. The driver upgrades older inputs.
fn check_dialects(files: &[Vec<Outline<'_>>]) -> Outcome<()> {
    let Some(newest) = files.iter().flatten().filter_map(Outline::dialect).max() else { return Ok(()) };
    let mut failures = Vec::new();
    for (input, modules) in files.iter().enumerate() {
        if let Some(older) = modules.iter().filter_map(Outline::dialect).find(|&dialect| dialect < newest) {
            let problem = format!("written by {older}, and other inputs by {newest}");
            failures.push(Failure { input, error: ingot_bitcode::Error::Unsupported(problem.into()) });
        }
    }
    if failures.is_empty() { Ok(()) } else { Err(failures) }
}

/// The folder would make the same code differ between checkouts.
pub fn file_name<'a>(outline: &'a Outline<'_>) -> &'a [u8] {
    outline.source_filename.rsplit(|&byte| byte == b'/').next().unwrap_or_default()
}
