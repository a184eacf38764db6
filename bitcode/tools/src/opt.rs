//! `ingot opt`: any of Ingot's passes, in any order, on one module.

use crate::input::{Input, STANDARD_STREAM};
use crate::output::{self, Form};
use ingot_bitcode::ir::{Context, Linkage, Module, Visibility};
use ingot_diagnostics::{NameFilter, Reporter, Result};
use ingot_passes::{BUILTINS, Config, Pipeline, Session, Standalone};
use std::path::{Path, PathBuf};

#[derive(clap::Args)]
pub struct Arguments {
    /// Text, bitcode, or an object with embedded bitcode
    #[arg(default_value = STANDARD_STREAM)]
    input: PathBuf,
    /// The file to write
    #[arg(short, default_value = STANDARD_STREAM)]
    output: PathBuf,
    /// Write text instead of bitcode
    #[arg(short = 'S')]
    text: bool,
    /// Write nothing
    #[arg(long)]
    disable_output: bool,
    /// The passes to run, between commas
    #[arg(long, short, default_value = "", hide_default_value = true)]
    passes: String,
    /// List the passes, and stop
    #[arg(long, alias = "print-passes")]
    list_passes: bool,
    /// Print the module to standard error after these passes
    #[arg(long, value_name = "PASSES", default_value = "", hide_default_value = true)]
    print_after: String,
    /// Print the module to standard error after every pass
    #[arg(long)]
    print_after_all: bool,
    /// Print what is inlined, removed, merged and made constant to standard error
    #[arg(long)]
    print_changes: bool,
    /// Explain on standard error why each call of these functions is inlined or not
    #[arg(long, value_name = "GLOB")]
    why_inline: Vec<String>,
    /// Print the time of each pass and the counts of changes to standard error
    #[arg(long, alias = "time-passes")]
    stats: bool,
    /// Verify the module after every pass, and not only at the end
    #[arg(long)]
    verify_each: bool,
    /// First make all other definitions internal, as a link would
    #[arg(long, value_name = "GLOBS", value_delimiter = ',')]
    internalize_public_api_list: Vec<String>,
}

pub fn run(arguments: &Arguments) -> Result<()> {
    if arguments.list_passes {
        let rows = BUILTINS.iter().map(|pass| (pass.name, pass.summary)).chain([("lto", "All that a link runs")]);
        let width = BUILTINS.iter().map(|pass| pass.name.len()).max().unwrap_or(0);
        let text: String = rows.map(|(name, summary)| format!("{name:width$}  {summary}\n")).collect();
        return output::write(Path::new(STANDARD_STREAM), text.as_bytes());
    }
    let pipeline = Pipeline::parse(&arguments.passes)?;
    let watched = Pipeline::parse(&arguments.print_after)?;
    let config = Config {
        verify_each: arguments.verify_each,
        print_changes: arguments.print_changes,
        why_inline: NameFilter::from_iter(&arguments.why_inline),
        ..Config::default()
    };
    let context = Context::default();
    let reporter = Reporter::default();
    let mut module = Input::open(&arguments.input)?.module(&context)?;
    if !arguments.internalize_public_api_list.is_empty() {
        internalize(&context, &mut module, &NameFilter::from_iter(&arguments.internalize_public_api_list));
    }
    let mut module = Standalone::new(&context, module);
    let mut session = Session::new(&config, &reporter);
    for pass in pipeline.passes() {
        session.run_pass(pass, &mut module.program)?;
        module.locate_calls();
        for line in session.log.drain(..) {
            output::log(line + "\n");
        }
        if arguments.print_after_all || watched.passes().any(|watched| watched.name() == pass.name()) {
            output::log(format!("; *** IR Dump After {} ***\n", pass.name()));
            output::log(Form::Text.encode(&context, module.header(), module.globals()));
        }
    }
    session.verify(&module.program)?;
    if arguments.stats {
        output::log(reporter.time_report());
    }
    if arguments.disable_output {
        return Ok(());
    }
    output::write(&arguments.output, &Form::text_if(arguments.text).encode(&context, module.header(), module.globals()))
}

fn internalize(context: &Context, module: &mut Module, public: &NameFilter) {
    for global in module.globals.iter_mut().filter(|global| global.is_definition()) {
        let is_special = matches!(global.linkage, Linkage::Appending | Linkage::AvailableExternally | Linkage::Private);
        if !is_special && !public.matches(context.text(global.name)) {
            global.linkage = Linkage::Internal;
            global.visibility = Visibility::Default;
            global.dso_local = true;
            global.dll_storage = 0;
            global.comdat = None;
        }
    }
}
