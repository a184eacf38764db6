//! Whole-program analysis, optimization and partitioning. It knows no object format and no libLLVM: bitcode and
//! symbol resolutions go in, and small bitcode modules come out.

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
mod session;
mod standalone;
mod whole;

pub use analysis::for_each_reference;
pub use config::{Config, Level};
pub use partition::{Partition, RESHAPED, Stage};
pub use pipeline::{BUILTINS, Builtin, Pass, Pipeline};
pub use program::{Facts, Program};
pub use session::Session;
pub use standalone::Standalone;

use ingot_bitcode::ir::Context;
use ingot_bitcode::symtab::{Resolution, SymbolTable};
use ingot_diagnostics::{Diagnostic, Reporter, Result};

/// The bitcode of one link.
pub struct Request<'a> {
    /// In command-line order.
    pub inputs: Vec<Input<'a>>,
    pub strip_debug: bool,
    /// Sections that the program walks from `__start_` to `__stop_`, so that all in them must stay.
    pub bounded_sections: &'a [&'a [u8]],
}

pub struct Input<'a> {
    /// The name for messages.
    pub name: &'a str,
    /// In LLVM 22's dialect, if it is to be optimized with the rest. It may be an upgraded copy of the file that
    /// `table` was read from.
    pub bytes: &'a [u8],
    pub table: &'a SymbolTable<'a>,
    /// One for each of `table.symbols`.
    pub resolutions: &'a [Resolution],
    /// One for each of `table.comdats`.
    pub comdats_kept: &'a [bool],
}

pub struct Output {
    /// In the order in which their objects should be linked.
    pub partitions: Vec<Partition>,
    /// The same program for a later link to partition again, if [`Config::store`] asks for it.
    pub stored: Vec<Partition>,
    /// The lines that [`Config::print_changes`] and [`Config::why_inline`] ask for.
    pub changes: Vec<String>,
}

pub fn optimize(request: &Request<'_>, config: &Config, reporter: &Reporter) -> Result<Output> {
    let context = Context::default();
    let mut session = Session::new(config, reporter);
    let (mut program, opaque) = reporter.phase("load bitcode", || load(&context, request, &mut session))?;
    if config.explain {
        session.ledger = explain::Ledger::open(&program, &request.inputs);
    }
    run_passes(&mut program, &mut session)?;
    reporter.set_ledger(std::mem::take(&mut session.ledger).close(&program));
    let mut partitions = reporter.phase("partition", || partition::partition(&mut program, config));
    partitions.extend(opaque.iter().map(|&input| Partition::unmodelled(input, request.inputs[input].bytes, config)));
    let stored = config.store.then(|| partition::for_storage(&program, config));
    reporter.count("partitions", partitions.len());
    Ok(Output { partitions, stored: stored.unwrap_or_default(), changes: session.log })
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

/// Returns the program, and the inputs that had to stay out of it. An unknown record may turn up only when a body
/// is decoded, and leaving an input out changes what is alive, so loading then starts over.
fn load<'c>(
    context: &'c Context,
    request: &Request<'_>,
    session: &mut Session<'_>,
) -> Result<(Program<'c>, Vec<usize>)> {
    let mut opaque = vec![false; request.inputs.len()];
    loop {
        let failures = match link::load(context, request, &opaque, session) {
            Ok(program) => return Ok((program, (0..opaque.len()).filter(|&input| opaque[input]).collect())),
            Err(failures) => failures,
        };
        for link::Failure { input, error } in failures {
            let problem = Diagnostic::new(format!("{}: {error}", request.inputs[input].name));
            match error {
                ingot_bitcode::Error::Malformed(_) => return Err(problem.remedy("compile it again").into()),
                _ if session.config.no_fallback => {
                    return Err(problem.remedy("without --no-lto-fallback, it is compiled by itself").into());
                }
                _ if std::mem::replace(&mut opaque[input], true) => {}
                _ => session
                    .reporter
                    .warn(&problem.place("it is compiled by itself, without whole-program optimization")),
            }
        }
    }
}
