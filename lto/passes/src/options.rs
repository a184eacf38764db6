//! Reads a [`Config`] from the command line, in the spellings of lld, clang and rustc.

use crate::config::Config;
use crate::pipeline::Pipeline;
use ingot_codegen::{Choice, Level};
use ingot_diagnostics::{Diagnostic, Error, Result};

impl Config {
    /// The usage and meaning of each option.
    pub const HELP: &[(&str, &str)] = &[
        ("--lto-O0 ... --lto-O3, --lto-Os", "O1 favours link time, O3 run time and Os size (default O2)"),
        (
            "--lto-backend=auto|ingot|llvm",
            "Compile as the level says, with Ingot's back end wherever it can, or with libLLVM",
        ),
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
            let outcome = match argument.strip_prefix("lto-O").map(parse_level) {
                Some(Ok(level)) => {
                    explicit_level = Some(level);
                    Ok(())
                }
                Some(Err(remedy)) => Err(remedy),
                None => config.apply(argument),
            };
            if let Err(remedy) = outcome {
                errors.push(Diagnostic::new(format!("bad option --{argument}")).remedy(remedy));
            }
        }
        // Compiler drivers pass their own level as a plugin option; the user's word to the linker outranks it.
        config.level = explicit_level.unwrap_or(config.level);
        Error::unless_empty(errors)?;
        Ok(config)
    }

    /// The passes that the link will run, for the caller to add its own.
    pub fn pipeline_mut(&mut self) -> &mut Pipeline {
        self.pipeline.get_or_insert_with(|| Pipeline::standard(self.level))
    }

    fn apply(&mut self, argument: &str) -> Outcome<()> {
        let option = match argument.split_once('=') {
            Some((name, value)) => (name, Some(value)),
            None => (argument, None),
        };
        match option {
            ("lto-backend", Some("auto")) => self.backend = Choice::Auto,
            ("lto-backend", Some("ingot")) => self.backend = Choice::Ingot,
            ("lto-backend", Some("llvm")) => self.backend = Choice::Llvm,
            ("lto-backend", _) => return Err("the back ends are auto, ingot and llvm"),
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
            ("plugin-opt", Some(option)) => self.apply_plugin_option(option)?,
            // This tunes how lld spends its time, and never what it writes.
            ("lto-partitions", Some(_)) => {}
            // Thin and full bitcode get the same treatment.
            ("lto", Some("thin" | "full" | "default")) => {}
            // Mismatches in a profile draw no warning in any case.
            ("no-lto-pgo-warn-mismatch", None) => {}
            (name, _) => return Err(why_not(name).unwrap_or("--help lists the options of link-time optimization")),
        }
        Ok(())
    }

    fn apply_plugin_option(&mut self, option: &str) -> Outcome<()> {
        match option.split_once('=').unwrap_or((option, "")) {
            ("mcpu", cpu) => cpu.clone_into(&mut self.cpu),
            ("save-temps", "") => self.save_temps = true,
            ("whole-program-visibility", "") => self.whole_program_visibility = true,
            ("thinlto" | "lto-partitions", _) => {}
            // gcc names its own helper on every link.
            (helper, "") if helper.ends_with("lto-wrapper") => {}
            // Only `--lto-verify-each` runs LLVM's verifier.
            ("disable-verify", "") => {}
            (level, "") if level.starts_with('O') => self.level = parse_level(&level[1..])?,
            (name, _) => return Err(why_not(name).unwrap_or("Ingot does not implement this plugin option")),
        }
        Ok(())
    }
}

/// The remedy for an option of lld's that rests on LLVM's own LTO.
fn why_not(name: &str) -> Option<&'static str> {
    Some(match name.strip_prefix("lto-").unwrap_or(name) {
        "newpm-passes" | "aa-pipeline" | "debug-pass-manager" => {
            "Ingot does not run LLVM's LTO pipeline; --lto-passes chooses among its own passes"
        }
        "thinlto-index-only" | "thinlto-emit-imports-files" | "thinlto-emit-index-files" => {
            "Ingot has no ThinLTO index; --thinlto-distributor compiles on other machines"
        }
        "emit-asm" | "emit-llvm" | "obj-path" => "--save-temps keeps each partition's bitcode and object",
        "validate-all-vtables-have-type-infos" | "known-safe-vtables" => {
            "drop it, and drop --lto-whole-program-visibility too if native code may lack type info"
        }
        _ => return None,
    })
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
