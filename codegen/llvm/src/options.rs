//! What the user can ask of the libLLVM generator, in the spellings of lld, clang and rustc.

use crate::command_line::{self, NO_SCHEDULER, TRUST_DEBUG_INFO};
use crate::invocation::OptLevel;
use crate::openmp::OpenMp;
use crate::pipeline::profile::Profiles;
use crate::target_options::{self, Kind};
use ingot_codegen::{Level, Settings};
use ingot_diagnostics::optimization_remarks::RemarkOptions;
use ingot_diagnostics::{Diagnostic, Error, Result};
use ingot_files::response;
use std::path::PathBuf;

#[derive(Clone, Debug, Default)]
pub struct Options {
    /// The libLLVM to load, in place of the one that would be found.
    pub library: Option<PathBuf>,
    /// Words for LLVM's own command line, as `-mllvm` gives them.
    pub arguments: Vec<String>,
    /// How hard the code generator works, if not as the link's level says.
    pub opt_level: Option<OptLevel>,
    pub remarks: RemarkOptions,
    pub profiles: Profiles,
    /// Splits debug info into files whose paths start with this.
    pub dwo_prefix: Option<String>,
    /// The program is OpenMP code for a GPU, with its runtime.
    pub openmp: Option<OpenMp>,
}

impl Options {
    /// The usage and meaning of each option that has no row in the linkers' tables.
    pub const HELP: &[(&str, &str)] = &[
        ("--lto-CGO0 ... --lto-CGO3", "How hard LLVM's code generator works, if not as the level says"),
        ("--lto-sample-profile=FILE", "Apply a sampled profile to the code that is inlined across files"),
        ("--lto-cs-profile-generate", "Count for a context-sensitive profile"),
        ("--lto-cs-profile-file=FILE", "Use the context-sensitive counts of a profile"),
        ("--lto-basic-block-sections=all|FILE", "Give each basic block, or those listed, a section"),
        ("--lto-unique-basic-block-section-names", "Give each of those sections a name of its own"),
        ("--lto-basic-block-address-map", "Write the addresses of basic blocks into .llvm_bb_addr_map"),
    ];

    /// Returns the options, and the arguments that are none of them. Each argument is `name` or `name=value`, without
    /// leading dashes.
    pub fn extract(arguments: &[String]) -> Result<(Self, Vec<String>)> {
        let mut options = Self::default();
        let mut others = Vec::new();
        let mut errors = Vec::new();
        for argument in arguments {
            match options.apply(argument) {
                Ok(true) => {}
                Ok(false) => others.push(argument.clone()),
                Err(remedy) => errors.push(Diagnostic::new(format!("bad option --{argument}")).remedy(remedy)),
            }
        }
        Error::unless_empty(errors)?;
        options.arguments = expand_response_files(options.arguments)?;
        Ok((options, others))
    }

    /// Says whether the argument was one of these options. The error is the remedy.
    fn apply(&mut self, argument: &str) -> std::result::Result<bool, &'static str> {
        match argument.split_once('=').unwrap_or((argument, "")) {
            ("llvm-library", path) => self.library = Some(path.into()),
            ("mllvm", word) => self.arguments.push(word.to_owned()),
            ("plugin-opt", word) if word.starts_with('-') => {
                // gcc passes the first two on every link, for its own plugin.
                let is_for_gcc = matches!(command_line::name(word), "fresolution" | "pass-through");
                if !is_for_gcc && target_options::kind(word, false) != Kind::WithoutEffect {
                    self.arguments.push(word.to_owned());
                }
            }
            ("lto-sample-profile", path) => self.profiles.sample = Some(path.to_owned()),
            ("lto-cs-profile-file", path) => self.profiles.context_sensitive = Some(path.to_owned()),
            ("lto-cs-profile-generate", "") | ("plugin-opt", "cs-profile-generate") => self.profiles.instruments = true,
            ("plugin-opt", option) => match option.split_once('=') {
                Some(("sample-profile", path)) => self.profiles.sample = Some(path.to_owned()),
                Some(("cs-profile-path", path)) => self.profiles.context_sensitive = Some(path.to_owned()),
                _ => return Ok(false),
            },
            ("lto-basic-block-sections", "labels") => self.set("basic-block-address-map", Some("1")),
            ("lto-basic-block-sections", value) => self.set("basic-block-sections", Some(value)),
            (name @ ("lto-basic-block-address-map" | "lto-unique-basic-block-section-names"), "") => {
                self.set(&name["lto-".len()..], Some("1"));
            }
            (name @ ("no-lto-basic-block-address-map" | "no-lto-unique-basic-block-section-names"), "") => {
                self.set(&name["no-lto-".len()..], None);
            }
            (name, "") if name.starts_with("lto-CGO") => {
                let level = name["lto-CGO".len()..].parse::<usize>().ok().and_then(|level| OptLevel::ALL.get(level));
                self.opt_level = Some(*level.ok_or("the levels are 0, 1, 2 and 3")?);
            }
            _ => return Ok(false),
        }
        Ok(true)
    }

    fn set(&mut self, name: &str, value: Option<&str>) {
        self.arguments.retain(|word| command_line::name(word) != name);
        self.arguments.extend(value.map(|value| format!("-{name}={value}")));
    }

    /// Whether they make LLVM vectorize code that it would otherwise leave scalar.
    pub fn force_vectors(&self) -> bool {
        self.mention(&["force-vector-", "vector-library"])
    }

    /// Whether they may change the form of DWARF.
    pub(crate) fn change_dwarf(&self) -> bool {
        self.dwo_prefix.is_some() || self.mention(&["dwarf", "debug", "type-units", "arange"])
    }

    /// Whether LLVM may do more with line numbers than put them into DWARF of the usual form.
    pub(crate) fn need_real_lines(&self, has_descriptors: bool) -> bool {
        let has_effect = |word: &String| target_options::kind(word, has_descriptors) != Kind::WithoutEffect;
        self.dwo_prefix.is_some()
            || self.profiles.sample.is_some()
            || self.remarks.are_wanted()
            || self.arguments.iter().any(has_effect)
    }

    /// Whether they leave the code as any back end would make it.
    pub(crate) fn are_plain(&self, has_descriptors: bool) -> bool {
        let Profiles { sample, context_sensitive, instruments } = &self.profiles;
        !self.need_real_lines(has_descriptors)
            && self.opt_level.is_none()
            && sample.is_none()
            && context_sensitive.is_none()
            && !instruments
    }

    fn mention(&self, words: &[&str]) -> bool {
        self.arguments.iter().any(|argument| words.iter().any(|word| argument.contains(word)))
    }

    /// The user's options of one kind.
    pub(crate) fn of_kind(&self, kind: Kind, has_descriptors: bool) -> Vec<String> {
        let options = command_line::split(&self.arguments);
        options.filter(|option| target_options::kind(&option[0], has_descriptors) == kind).flatten().cloned().collect()
    }

    /// libLLVM's whole command line: Ingot's defaults, unless the user has set them, and then the user's words.
    /// `is_all_modelled` says that it will read nothing but what Ingot has written.
    pub(crate) fn command_line(&self, settings: &Settings, is_all_modelled: bool, is_x86: bool) -> Vec<String> {
        let mut words = Vec::new();
        // A module on its way back from `opt` has attributes that are only lent, which the verifier would reject.
        if is_all_modelled && !settings.verify || self.remarks.need_record() || self.mention(&["vector-library"]) {
            words.push(TRUST_DEBUG_INFO.to_owned());
        }
        if is_x86 && settings.level == Level::O1 {
            // Out-of-order CPUs mostly schedule for themselves.
            words.push(NO_SCHEDULER.to_owned());
        }
        let is_given = |name| self.arguments.iter().any(|given| command_line::name(given) == name);
        let mut words: Vec<String> = words.iter().filter(|word| !is_given(command_line::name(word))).cloned().collect();
        words.extend(self.of_kind(Kind::Library, false));
        words.extend(self.profiles.llvm_options());
        words.extend(self.remarks.llvm_filters());
        words
    }
}

/// Replaces each `@file` with the words in that file, so that cache keys and remote jobs hold them.
fn expand_response_files(arguments: Vec<String>) -> Result<Vec<String>> {
    let mut expanded = Vec::new();
    for word in response::expand(arguments.into_iter().map(Into::into))? {
        let word = String::from_utf8(word).map_err(|error| {
            Diagnostic::new(format!("the LLVM option {} is not UTF-8", String::from_utf8_lossy(error.as_bytes())))
        })?;
        expanded.push(word);
    }
    Ok(expanded)
}
