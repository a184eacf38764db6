//! Whole-program analysis, optimization and partitioning. It knows no object format and no libLLVM: bitcode and
//! symbol resolutions go in, and small partitions go to a code generator as IR.

mod analysis;
mod config;
mod explain;
mod inline;
mod intrinsics;
mod link;
mod local;
mod partition;
mod pipeline;
mod program;
mod recall;
mod removed;
mod session;
mod standalone;
mod whole;

pub use analysis::for_each_reference;
pub use config::{Config, Level};
pub use ingot_lto_interface::{Input, Request};
pub use partition::{Export, Piece, PreparedPartition, RESHAPED, Reused, TypeLinks};
pub use pipeline::{BUILTINS, Builtin, Pass, Pipeline};
pub use program::{Facts, Program};
pub use recall::{Notes, Store};
pub use session::Session;
pub use standalone::Standalone;

use ingot_bitcode::ir::Context;
use ingot_codegen::CodeGenerator;
use ingot_diagnostics::{Diagnostic, Reporter, Result};

pub struct Output {
    /// In the order in which their objects should be linked.
    pub partitions: Vec<PreparedPartition>,
    /// The same program as bitcode, for a later link to partition again, if [`Config::store`] asks for it.
    pub stored: Vec<Vec<u8>>,
    /// The lines that [`Config::print_changes`] and [`Config::why_inline`] ask for.
    pub changes: Vec<String>,
}

/// What [`relink`] returns.
pub struct Relink {
    /// In the order in which their objects should be linked.
    pub pieces: Vec<Piece>,
    /// For the [`Store`] to keep, once it is sure that no input changed during the link.
    pub notes: Notes,
}

pub fn optimize(
    request: &Request<'_>,
    config: &Config,
    generator: &dyn CodeGenerator,
    reporter: &Reporter,
) -> Result<Output> {
    let (Relink { pieces, .. }, output) = run(request, config, generator, reporter, None)?;
    Ok(Output { partitions: Piece::partitions(pieces), ..output })
}

/// As [`optimize`], but does only the work that the store's notes on earlier links do not cover.
///
/// # Panics
/// Unless [`Config::can_skip_work`].
pub fn relink(
    request: &Request<'_>,
    config: &Config,
    generator: &dyn CodeGenerator,
    reporter: &Reporter,
    store: &dyn Store,
) -> Result<Relink> {
    assert!(config.can_skip_work(), "these options need every body");
    Ok(run(request, config, generator, reporter, Some(store))?.0)
}

/// An unknown record may turn up only when a body is decoded. Leaving its input out changes what is alive, so loading
/// then starts over.
fn run(
    request: &Request<'_>,
    config: &Config,
    generator: &dyn CodeGenerator,
    reporter: &Reporter,
    store: Option<&dyn Store>,
) -> Result<(Relink, Output)> {
    let context = Context::default();
    let mut opaque = vec![false; request.inputs.len()];
    loop {
        match attempt(&context, request, &opaque, Session::new(config, reporter), generator, store) {
            Ok(result) => return result,
            Err(failures) => leave_out(failures, &mut opaque, request, config, reporter)?,
        }
    }
}

fn attempt(
    context: &Context,
    request: &Request<'_>,
    opaque: &[bool],
    mut session: Session<'_>,
    generator: &dyn CodeGenerator,
    store: Option<&dyn Store>,
) -> std::result::Result<Result<(Relink, Output)>, Vec<link::Failure>> {
    let reporter = session.reporter;
    let merged = reporter.phase("merge symbols", || link::Merged::new(context, request, opaque))?;
    let tables = reporter.phase("read tables", || merged.read_tables(context))?;
    let notebook =
        store.and_then(|store| reporter.phase("read notes", || merged.open_notebook(context, &tables, store)));
    let shelf = if notebook.is_some() { merged.shelve() } else { Vec::new() };
    let unread = notebook.as_ref().map(|notebook| link::Unread::new(context, notebook, &shelf, merged.options()));
    let program = reporter.phase("load bitcode", || merged.load(context, tables, unread.as_ref(), &mut session))?;
    drop(merged);
    Ok(transform(program, request, opaque, session, generator, store).map(|(pieces, output)| {
        let notes = notebook.as_ref().map(|notebook| reporter.phase("write notes", || notebook.close(reporter)));
        (Relink { pieces, notes: notes.unwrap_or_default() }, output)
    }))
}

/// The output's partitions are left empty.
fn transform(
    mut program: Program<'_>,
    request: &Request<'_>,
    opaque: &[bool],
    mut session: Session<'_>,
    generator: &dyn CodeGenerator,
    store: Option<&dyn Store>,
) -> Result<(Vec<Piece>, Output)> {
    let Session { config, reporter, .. } = session;
    if config.explain {
        session.ledger = explain::Ledger::open(&program, &request.inputs);
    }
    run_passes(&mut program, &mut session)?;
    reporter.set_ledger(std::mem::take(&mut session.ledger).close(&program));
    let mut pieces = reporter.phase("partition", || partition::partition(&mut program, config, generator, store));
    for (number, input) in request.inputs.iter().enumerate() {
        if opaque[number] {
            pieces.push(Piece::New(PreparedPartition::unmodelled(number, input.bytes, generator)?));
        }
    }
    let stored = config.store.then(|| partition::for_storage(&program));
    reporter.count("partitions", pieces.len());
    Ok((pieces, Output { partitions: Vec::new(), stored: stored.unwrap_or_default(), changes: session.log }))
}

fn run_passes(program: &mut Program<'_>, session: &mut Session<'_>) -> Result<()> {
    whole::check_type_tests(program)?;
    session.run("lower type tests", program, |program, session| {
        whole::lower_type_tests(program, session);
        Ok(())
    })?;
    let pipeline = session.config.pipeline.clone().unwrap_or_else(|| Pipeline::standard(session.config.level));
    pipeline.passes().try_for_each(|pass| session.run_pass(pass, program))
}

/// Marks the inputs that cannot join the program, or fails if they cannot be compiled by themselves either.
fn leave_out(
    failures: Vec<link::Failure>,
    opaque: &mut [bool],
    request: &Request<'_>,
    config: &Config,
    reporter: &Reporter,
) -> Result<()> {
    for link::Failure { input, error } in failures {
        let problem = Diagnostic::new(format!("{}: {error}", request.inputs[input].name));
        match error {
            ingot_bitcode::Error::Malformed(_) => return Err(problem.remedy("compile it again").into()),
            _ if config.no_fallback => {
                return Err(problem.remedy("without --no-lto-fallback, it is compiled by itself").into());
            }
            _ if std::mem::replace(&mut opaque[input], true) => {}
            _ => reporter.warn(&problem.place("it is compiled by itself, without whole-program optimization")),
        }
    }
    Ok(())
}
