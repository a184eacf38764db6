//! What the user can ask of link-time optimization, in the spellings of lld, clang and rustc.

use crate::pipeline::Pipeline;
use ingot_diagnostics::{Diagnostic, Error, NameFilter, Result};
use std::path::PathBuf;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Level {
    /// Dead code is dropped, and nothing else is optimized.
    O0,
    /// Favours link time.
    O1,
    #[default]
    O2,
    /// Favours run time.
    O3,
    /// Favours size.
    Os,
}

ingot_bitcode::encodable!(
    enum Level {
        O0,
        O1,
        O2,
        O3,
        Os,
    }
);

#[derive(Clone, Debug, Default)]
pub struct Config {
    pub level: Level,
    /// Runs the verifiers after every pass.
    pub verify_each: bool,
    /// Stops transforming after this many changes.
    pub fuel: Option<u64>,
    /// Makes a module that Ingot cannot model an error.
    pub no_fallback: bool,
    pub no_mismatch_warnings: bool,
    pub print_changes: bool,
    /// The callees whose calls the inliner explains.
    pub why_inline: NameFilter,
    /// Leaves an account of every definition in the reporter, for the linker's explanations.
    pub explain: bool,
    /// Replaces the level's passes.
    pub pipeline: Option<Pipeline>,
    pub save_temps: bool,
    /// Also returns the optimized program in a form to keep, as [`crate::Output::stored`].
    pub store: bool,
    /// The output is an object for a later link, so each file keeps its relocation model.
    pub is_partial: bool,
    /// The user promises that no class of this program is derived from outside it.
    pub whole_program_visibility: bool,
    /// The CPU for functions that name none.
    pub cpu: String,
    pub llvm_library: Option<PathBuf>,
    pub llvm_options: Vec<String>,
    /// The user asked for `.dwo` files, which cannot be written.
    pub split_dwarf: bool,
    /// The caller will apply each partition's [`crate::TypeLinks`] to its object, so types need not be repeated.
    pub share_types: bool,
}

impl Config {
    /// The usage and meaning of each option.
    pub const HELP: &[(&str, &str)] = &[
        ("--lto-O0 ... --lto-O3, --lto-Os", "O1 favours link time, O3 run time and Os size (default O2)"),
        ("--lto-whole-program-visibility", "Promise that no class is derived from outside the link"),
        ("--no-lto-fallback", "Fail on bitcode that cannot join whole-program optimization"),
        ("--lto-print-changes", "Print what is inlined, removed, merged and made constant"),
        ("--lto-passes=A,B,...", "Run these passes instead of the level's; `ingot opt --list-passes` lists them"),
        ("--lto-verify-each", "Verify the IR after every pass"),
        ("--lto-fuel=N", "Stop transforming after N changes"),
    ];

    /// Each argument is `name` or `name=value`, without leading dashes.
    pub fn parse(arguments: &[String]) -> Result<Self> {
        let mut config = Self::default();
        let mut explicit_level = None;
        let mut errors = Vec::new();
        for argument in arguments {
            let outcome = match argument.strip_prefix("lto-O") {
                Some(level) => parse_level(level).map(|level| explicit_level = Some(level)),
                None => config.apply(argument),
            };
            errors.extend(outcome.err().map(|why| Diagnostic::new(format!("bad option --{argument}")).remedy(why)));
        }
        // Compiler drivers pass their own level as a plugin option; the user's word to the linker outranks it.
        config.level = explicit_level.unwrap_or(config.level);
        Error::unless_empty(errors).map(|()| config)
    }

    /// Whether running the passes does more than turn these options and the inputs into partitions: it prints or
    /// explains something, or may run code that is not Ingot's.
    pub fn observes_passes(&self) -> bool {
        self.print_changes
            || self.explain
            || self.store
            || self.fuel.is_some()
            || !self.why_inline.is_empty()
            || self.pipeline.is_some()
    }

    /// Whether a link needs nothing of the optimizer but objects, so that the cache may answer for it.
    pub fn can_skip_work(&self) -> bool {
        !self.observes_passes() && !self.save_temps && !self.verify_each
    }

    /// The passes that the link will run, for the caller to add its own.
    pub fn pipeline_mut(&mut self) -> &mut Pipeline {
        self.pipeline.get_or_insert_with(|| Pipeline::standard(self.level))
    }

    /// libLLVM's global options: Ingot's own, then the user's. `is_all_ours` says that libLLVM will read nothing
    /// but LLVM 22's bitcode.
    pub fn llvm_arguments(&self, is_all_ours: bool, is_x86: bool) -> Vec<String> {
        // Reading a module with debug info otherwise runs the whole verifier on it.
        let skip_verifier = (is_all_ours && !self.verify_each).then_some("-disable-auto-upgrade-debug-info");
        // Out-of-order CPUs schedule for themselves.
        let skip_scheduler = (is_x86 && self.level != Level::O3).then_some("-enable-misched=false");
        let name = |option: &str| option.trim_start_matches('-').split('=').next().map(String::from);
        let own = skip_verifier.into_iter().chain(skip_scheduler);
        let own = own.filter(|own| self.llvm_options.iter().all(|given| name(given) != name(own)));
        own.map(String::from).chain(self.llvm_options.iter().cloned()).collect()
    }

    fn apply(&mut self, argument: &str) -> Outcome<()> {
        match argument.split_once('=').map_or((argument, None), |(name, value)| (name, Some(value))) {
            ("lto-verify-each", None) => self.verify_each = true,
            ("lto-fuel", Some(count)) => self.fuel = Some(count.parse().map_err(|_| "give a number of changes")?),
            ("no-lto-fallback", None) => self.no_fallback = true,
            ("no-warn-mismatch", None) => self.no_mismatch_warnings = true,
            ("lto-fallback", None) => self.no_fallback = false,
            ("lto-print-changes", None) => self.print_changes = true,
            ("why-inline", Some(pattern)) => self.why_inline.add(pattern),
            ("lto-explain", None) => self.explain = true,
            ("lto-passes", Some(names)) => {
                self.pipeline = Some(Pipeline::parse(names).map_err(|_| "`ingot opt --list-passes` lists the passes")?);
            }
            ("save-temps", None) => self.save_temps = true,
            ("lto-whole-program-visibility", None) => self.whole_program_visibility = true,
            ("no-lto-whole-program-visibility", None) => self.whole_program_visibility = false,
            ("llvm-library", Some(path)) => self.llvm_library = Some(path.into()),
            ("mllvm", Some(option)) => self.llvm_options.push(option.to_owned()),
            ("plugin-opt", Some(option)) => self.apply_plugin_option(option)?,
            // This tunes how lld spends its time, and never what it writes.
            ("lto-partitions", Some(_)) => {}
            _ => return Err("--help lists the options of link-time optimization"),
        }
        Ok(())
    }

    fn apply_plugin_option(&mut self, option: &str) -> Outcome<()> {
        match option.split_once('=').map_or((option, ""), |parts| parts) {
            ("mcpu", cpu) => cpu.clone_into(&mut self.cpu),
            ("save-temps", "") => self.save_temps = true,
            ("whole-program-visibility", "") => self.whole_program_visibility = true,
            ("thinlto" | "lto-partitions", _) => {}
            // Every definition gets a section of its own anyway, and the debug info suits any debugger.
            ("-function-sections" | "-data-sections" | "-debugger-tune", _) => {}
            // clang names every profile here, in case it has context-sensitive counts. Its ordinary ones are in the IR.
            ("cs-profile-path", _) => {}
            // gcc names its own helpers on every link.
            ("-fresolution" | "-pass-through", _) => {}
            (helper, "") if helper.ends_with("lto-wrapper") => {}
            ("-emulated-tls", "0") | ("-enable-tlsdesc", _) => {}
            ("-emulated-tls", _) => return Err("libLLVM's C API cannot emulate TLS; drop -femulated-tls"),
            ("dwo_dir", _) => self.split_dwarf = true,
            (level, "") if level.starts_with('O') => self.level = parse_level(&level[1..])?,
            _ if option.starts_with('-') => self.llvm_options.push(option.to_owned()),
            _ => return Err("Ingot does not implement this plugin option"),
        }
        Ok(())
    }
}

/// The error is the remedy.
type Outcome<T> = std::result::Result<T, &'static str>;

fn parse_level(text: &str) -> Outcome<Level> {
    match text {
        "0" => Ok(Level::O0),
        "1" => Ok(Level::O1),
        "2" => Ok(Level::O2),
        "3" => Ok(Level::O3),
        "s" => Ok(Level::Os),
        _ => Err("the levels are 0, 1, 2, 3 and s"),
    }
}
