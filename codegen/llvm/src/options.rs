//! What the user can ask of the libLLVM generator, in the spellings of lld, clang and rustc.

use ingot_codegen::{Level, Settings};
use ingot_diagnostics::{Diagnostic, Error, Result};
use ingot_files::response;
use std::path::PathBuf;

#[derive(Clone, Debug, Default)]
pub struct Options {
    /// The libLLVM to load, in place of the one that would be found.
    pub library: Option<PathBuf>,
    /// Words for LLVM's own command line, as `-mllvm` gives them.
    pub arguments: Vec<String>,
}

impl Options {
    /// Returns the options, and the arguments that are none of them. Each argument is `name` or `name=value`, without
    /// leading dashes.
    pub fn extract(arguments: &[String]) -> Result<(Self, Vec<String>)> {
        let mut options = Self::default();
        let mut others = Vec::new();
        let mut errors = Vec::new();
        for argument in arguments {
            match argument.split_once('=') {
                Some(("llvm-library", path)) => options.library = Some(path.into()),
                Some(("mllvm", word)) => options.arguments.push(word.to_owned()),
                Some(("plugin-opt", word)) if word.starts_with('-') => {
                    if let Err(remedy) = options.apply_plugin_option(word) {
                        errors.push(Diagnostic::new(format!("bad option --{argument}")).remedy(remedy));
                    }
                }
                _ => others.push(argument.clone()),
            }
        }
        Error::unless_empty(errors)?;
        options.arguments = expand_response_files(options.arguments)?;
        Ok((options, others))
    }

    /// The error is the remedy.
    fn apply_plugin_option(&mut self, option: &str) -> std::result::Result<(), &'static str> {
        match option.split_once('=').unwrap_or((option, "")) {
            // Every definition gets a section of its own anyway, and the debug info suits any debugger.
            ("-function-sections" | "-data-sections" | "-debugger-tune", _) => {}
            // gcc passes these on every link, for its own plugin.
            ("-fresolution" | "-pass-through", _) => {}
            ("-emulated-tls", "0") | ("-enable-tlsdesc", _) => {}
            ("-emulated-tls", _) => return Err("libLLVM's C API cannot emulate TLS; drop -femulated-tls"),
            _ => self.arguments.push(option.to_owned()),
        }
        Ok(())
    }

    /// Whether they make LLVM vectorize code that it would otherwise leave scalar.
    pub fn force_vectors(&self) -> bool {
        self.mention(&["force-vector-", "vector-library"])
    }

    /// Whether they may change the form of DWARF.
    pub(crate) fn change_dwarf(&self) -> bool {
        self.mention(&["dwarf", "debug", "type-units"])
    }

    fn mention(&self, words: &[&str]) -> bool {
        self.arguments.iter().any(|argument| words.iter().any(|word| argument.contains(word)))
    }

    /// LLVM's whole command line: Ingot's defaults, unless the user has set them, and then the user's words.
    /// `is_all_current` says that libLLVM will read nothing but bitcode in Ingot's dialect.
    pub(crate) fn command_line(&self, settings: &Settings, is_all_current: bool, is_x86: bool) -> Vec<String> {
        let mut words = Vec::new();
        if is_all_current && !settings.verify {
            // Reading a module with debug info otherwise runs the whole verifier on it.
            words.push("-disable-auto-upgrade-debug-info".to_owned());
        }
        if is_x86 && settings.level != Level::O3 {
            // Out-of-order CPUs schedule for themselves.
            words.push("-enable-misched=false".to_owned());
        }
        words.retain(|default| self.arguments.iter().all(|given| option_name(given) != option_name(default)));
        words.extend_from_slice(&self.arguments);
        words
    }
}

fn option_name(option: &str) -> Option<&str> {
    option.trim_start_matches('-').split('=').next()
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
