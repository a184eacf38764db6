//! One run of the optimizer: load, run the passes, partition.

use crate::config::Config;
use crate::engine::{Entries, Program};
use crate::explain::Remarks;
use crate::link::{self, Failure, LazyInputs, Merged};
use crate::partition::{self, Piece, PreparedPartition, Store};
use crate::pipeline::Pipeline;
use crate::session::Session;
use ingot_bitcode::ir::Context;
use ingot_codegen::CodeGenerator;
use ingot_diagnostics::optimization_remarks::Remark;
use ingot_diagnostics::{Diagnostic, Reporter, Result};
use ingot_lto_interface::Request;

pub struct Output {
    /// In the order in which their objects should be linked.
    pub pieces: Vec<Piece>,
    /// The same program as bitcode, for a later link to partition again, if [`Config::store`] asks for it.
    pub stored: Vec<Vec<u8>>,
    /// The lines that [`Config::print_changes`] and [`Config::why_inline`] ask for.
    pub changes: Vec<String>,
    /// What [`Config::remarks`] asks for.
    pub remarks: Vec<Remark>,
    /// For the [`Store`] to keep, once it is sure that no input changed during the link.
    pub entries: Entries,
}

/// With a store, it does only the work that earlier links have not. If the store is warm, call this within
/// [`with_cold_retry`](crate::with_cold_retry): it unwinds when an entry turns out wrong.
pub fn optimize(
    request: &Request<'_>,
    config: &Config,
    generator: &dyn CodeGenerator,
    reporter: &Reporter,
    store: Option<&dyn Store>,
) -> Result<Output> {
    let context = Context::default();
    let store = store.filter(|_| config.can_use_query_cache());
    let mut run = Run { request, config, generator, reporter, store, opaque: vec![false; request.inputs.len()] };
    // An unknown record may turn up only when a body is decoded. Leaving its input out changes what is alive, so loading
    // then starts over.
    loop {
        match run.attempt(&context) {
            Ok(result) => return result,
            Err(failures) => run.leave_out(failures)?,
        }
    }
}

struct Run<'a> {
    request: &'a Request<'a>,
    config: &'a Config,
    generator: &'a dyn CodeGenerator,
    reporter: &'a Reporter,
    store: Option<&'a dyn Store>,
    /// For each input, whether it stays out of the program.
    opaque: Vec<bool>,
}

impl Run<'_> {
    fn attempt(&self, context: &Context) -> link::Outcome<Result<Output>> {
        let reporter = self.reporter;
        let mut session = Session::new(self.config, reporter);
        let merged = reporter.phase("merge symbols", || Merged::new(context, self.request, &self.opaque))?;
        let tables = reporter.phase("read tables", || merged.read_tables(context))?;
        let open =
            |store: &dyn Store| reporter.phase("read the query cache", || merged.open_cache(context, &tables, store));
        let cache = self.store.and_then(open);
        let modules = if cache.is_some() { merged.lazy_modules() } else { Vec::new() };
        let lazy = cache.as_ref().map(|cache| LazyInputs::new(context, cache, &modules, merged.options()));
        let program = reporter.phase("load bitcode", || merged.load(context, tables, lazy.as_ref(), &mut session))?;
        drop(merged);
        let mut output = self.transform(program, session);
        if let (Ok(output), Some(cache)) = (&mut output, &cache) {
            output.entries = reporter.phase("encode the query cache", || cache.close(reporter));
        }
        Ok(output)
    }

    fn transform(&self, mut program: Program<'_>, mut session: Session<'_>) -> Result<Output> {
        let Self { request, config, generator, reporter, store, .. } = *self;
        if config.explain {
            session.remarks = Remarks::open(&program, &request.inputs);
        }
        let prologue = Pipeline::prologue(config.level);
        let pipeline = config.pipeline.clone().unwrap_or_else(|| Pipeline::standard(config.level));
        for pass in prologue.passes().chain(pipeline.passes()) {
            session.run_pass(pass, &mut program)?;
        }
        let mut pieces =
            reporter.phase("partition", || partition::partition(&mut program, &mut session, generator, store));
        for (number, input) in request.inputs.iter().enumerate().filter(|&(number, _)| self.opaque[number]) {
            pieces.push(Piece::New(PreparedPartition::unmodelled(number, input.bytes, generator)?));
        }
        let stored = if config.store { partition::for_storage(&program) } else { Vec::new() };
        reporter.set_remarks(session.remarks.close(&program));
        reporter.count("partitions", pieces.len());
        Ok(Output {
            pieces,
            stored,
            changes: session.log,
            remarks: session.optimization_remarks,
            entries: Entries::new(),
        })
    }

    /// Marks the inputs that cannot join the program, or fails if they cannot be compiled by themselves either.
    fn leave_out(&mut self, failures: Vec<Failure>) -> Result<()> {
        for Failure { input, error } in failures {
            let problem = Diagnostic::new(format!("{}: {error}", self.request.inputs[input].name));
            if let ingot_bitcode::Error::Malformed(_) = error {
                return Err(problem.remedy("compile it again").into());
            }
            if self.config.no_fallback {
                return Err(problem.remedy("without --no-lto-fallback, it is compiled by itself").into());
            }
            if !self.opaque[input] {
                self.opaque[input] = true;
                self.reporter.warn(&problem.place("it is compiled by itself, without whole-program optimization"));
            }
        }
        Ok(())
    }
}
