//! The options that decide how the work is done, and never what comes of it.

use crate::cache::Policy;
use crate::units::parse_size;
use ingot_diagnostics::{Diagnostic, Error, Result};
use std::path::{Path, PathBuf};

#[derive(Clone, Default)]
pub struct Settings {
    pub no_cache: bool,
    pub cache_folder: Option<PathBuf>,
    pub cache_policy: Policy,
    /// The most partitions to compile at once.
    pub jobs: Option<usize>,
    pub memory_budget: Option<u64>,
    pub distribution: Distribution,
}

#[derive(Clone, Default)]
pub struct Distribution {
    pub distributor: Option<PathBuf>,
    pub arguments: Vec<String>,
    /// Where the other machines have Ingot, if not where this one does.
    pub remote_ingot: Option<PathBuf>,
}

impl Settings {
    pub const HELP: &[(&str, &str)] = &[
        ("--thinlto-cache-dir=DIR", "Keep the cache here instead of in the user's cache folder"),
        ("--thinlto-cache-policy=POLICY", "Bound the cache, as in cache_size_bytes=10g:prune_after=48h"),
        ("--no-lto-cache", "Neither read nor write the cache"),
        ("--thinlto-jobs=N", "Compile at most N partitions at once"),
        ("--lto-memory-budget=SIZE", "Hold back partitions so that code generation needs about SIZE at most"),
        ("--thinlto-distributor=PROGRAM", "Have a DTLTO distributor compile what the cache lacks"),
        ("--thinlto-distributor-arg=ARG", "Pass an argument to the distributor"),
        ("--thinlto-remote-compiler=INGOT", "Ingot's path on the distributor's machines"),
    ];

    /// Returns the settings, and the arguments that are none of them.
    pub fn extract(arguments: &[String]) -> Result<(Self, Vec<String>)> {
        let mut settings = Self::default();
        let mut others = Vec::new();
        let mut errors = Vec::new();
        for argument in arguments {
            match settings.apply(argument) {
                Ok(true) => {}
                Ok(false) => others.push(argument.clone()),
                Err(remedy) => errors.push(Diagnostic::new(format!("bad option --{argument}")).remedy(remedy)),
            }
        }
        Error::unless_empty(errors)?;
        Ok((settings, others))
    }

    /// Says whether the argument was a setting. The error is the remedy.
    fn apply(&mut self, argument: &str) -> std::result::Result<bool, &'static str> {
        let plugin_option = argument.strip_prefix("plugin-opt=").map(|option| option.trim_start_matches("--"));
        let option = plugin_option.unwrap_or(argument);
        let option = match option.split_once('=') {
            Some((name, value)) => (name, Some(value)),
            None => (option, None),
        };
        match option {
            ("no-lto-cache", None) => self.no_cache = true,
            ("lto-cache", None) => self.no_cache = false,
            // To lld, an empty folder means no cache.
            ("thinlto-cache-dir" | "cache-dir", Some("")) => self.no_cache = true,
            ("thinlto-cache-dir" | "cache-dir", Some(folder)) => self.cache_folder = Some(folder.into()),
            ("thinlto-cache-policy" | "cache-policy", Some(policy)) => self.cache_policy = Policy::parse(policy)?,
            ("thinlto-jobs" | "jobs", Some("all" | "0" | "")) => self.jobs = None,
            ("thinlto-jobs" | "jobs", Some(count)) => {
                self.jobs = Some(count.parse::<usize>().map_err(|_| "give a number of jobs, or all")?.max(1));
            }
            ("lto-memory-budget", Some(size)) => {
                self.memory_budget = Some(parse_size(size).ok_or("give a size such as 512m or 4g")?);
            }
            ("thinlto-distributor", Some("")) => self.distribution.distributor = None,
            ("thinlto-distributor", Some(program)) => self.distribution.distributor = Some(program.into()),
            ("thinlto-distributor-arg", Some(argument)) => self.distribution.arguments.push(argument.into()),
            // clang names itself here and adds arguments for itself, but only Ingot can run Ingot's jobs.
            ("thinlto-remote-compiler", Some(program)) => {
                if Path::new(program).file_name().is_some_and(|name| name == "ingot") {
                    self.distribution.remote_ingot = Some(program.into());
                }
            }
            ("thinlto-remote-compiler-arg" | "thinlto-remote-compiler-prepend-arg", Some(_)) => {}
            _ => return Ok(false),
        }
        Ok(true)
    }
}
