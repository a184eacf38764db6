//! The plugin's options, and what it must learn from the linker's own command line.

use ingot_bitcode::symtab::assembly_identifiers;
use ingot_diagnostics::{Diagnostic, Result};
use ingot_files::response;
use ingot_plugin_shim::wire::{Link, Text};
use std::ffi::OsString;
use std::os::unix::ffi::OsStringExt;

#[derive(Default)]
pub struct Settings {
    /// For the back end.
    pub lto_arguments: Vec<String>,
    pub threads: Option<usize>,
    pub time: bool,
    pub strip_debug: bool,
    /// The names of `--wrap`, which only gold would tell.
    pub wrapped: Vec<Text>,
    /// The names that `--defsym` defines.
    assigned: Vec<Text>,
    /// Names that options use. Not every linker counts those as uses by native code.
    needed: Vec<Text>,
}

/// Whether an option, without its dashes, is Ingot's as a linker rather than in the spelling of LLVM's plugin.
pub fn is_linker_option(option: &[u8]) -> bool {
    let prefixes = ["lto-", "no-lto-", "thinlto-", "llvm-library=", "mllvm="];
    option == b"time" || prefixes.iter().any(|prefix| option.starts_with(prefix.as_bytes()))
}

impl Settings {
    pub fn read(link: &Link) -> Result<Self> {
        let mut settings = Self::default();
        for option in &link.options {
            settings.add_option(&String::from_utf8_lossy(option))?;
        }
        // A response file that was a pipe has nothing left to read.
        let words = link.command_line.iter().flat_map(|word| response::expand([OsString::from_vec(word.clone())]));
        settings.scan(words.flatten());
        Ok(settings)
    }

    pub fn redefines(&self, name: &[u8]) -> bool {
        self.wrapped.iter().chain(&self.assigned).any(|known| known == name)
    }

    pub fn needs(&self, name: &[u8]) -> bool {
        let is_wrapper = |wrapped: &[u8]| self.wrapped.iter().any(|known| known == wrapped);
        self.needed.iter().any(|known| known == name) || name.strip_prefix(b"__wrap_").is_some_and(is_wrapper)
    }

    fn add_option(&mut self, option: &str) -> Result<()> {
        let bare = option.strip_prefix("--").unwrap_or(option);
        if let Some(count) = bare.strip_prefix("threads=") {
            let count = count.parse().ok().filter(|count| (1..=4096).contains(count));
            let error =
                || Diagnostic::new(format!("bad option -plugin-opt={option}")).remedy("give a number from 1 to 4096");
            self.threads = Some(count.ok_or_else(error)?);
        } else if bare == "time" {
            self.time = true;
        } else if is_linker_option(bare.as_bytes()) {
            self.lto_arguments.push(bare.to_owned());
        } else {
            self.lto_arguments.push(format!("plugin-opt={option}"));
        }
        Ok(())
    }

    fn scan(&mut self, mut words: impl Iterator<Item = Text>) {
        while let Some(word) = words.next() {
            let Some(option) = word.strip_prefix(b"--").or_else(|| word.strip_prefix(b"-")) else { continue };
            let mut parts = option.splitn(2, |&byte| byte == b'=');
            let name = parts.next().unwrap_or_default();
            let mut value = || parts.next().map(Vec::from).or_else(|| words.next()).unwrap_or_default();
            match name {
                b"s" | b"S" | b"strip-all" | b"strip-debug" => self.strip_debug = true,
                b"wrap" => self.wrapped.push(value()),
                b"u" | b"undefined" | b"require-defined" | b"e" | b"entry" | b"init" | b"fini" => {
                    self.needed.push(value())
                }
                b"defsym" => {
                    let assignment = value();
                    let mut names = assembly_identifiers(&assignment).map(Vec::from);
                    self.assigned.extend(names.next());
                    self.needed.extend(names);
                }
                _ => {}
            }
        }
    }
}
