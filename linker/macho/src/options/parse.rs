//! ld64's spelling rules: an option is a whole word followed by a fixed number of values, except for a few, such
//! as `-l`, whose value is attached.

use super::state::Parser;
use super::table::{self, Spec};
use super::values::as_path;
use super::{Kind, Mode, Name, Options, Source, Task};
use crate::target::{Cpu, Version};
use ingot_diagnostics::{Diagnostic, Error, Result};
use ingot_files::response;
use ingot_linker_common::hints::nearest;
use std::ffi::OsString;
use std::os::unix::ffi::{OsStrExt, OsStringExt};

/// Families of options that belong to the optimizer. Their values are attached with `=`.
const OPTIMIZER_PREFIXES: [&str; 5] = ["--lto-", "--no-lto-", "--thinlto-", "--llvm-library=", "--save-temps"];
/// More response files than this can only come from one that names itself.
const MAX_RESPONSE_FILES: usize = 10_000;

/// Whether a command line is ld64's rather than GNU ld's.
pub fn is_selected(arguments: &[OsString]) -> bool {
    let selects = |word: &[u8]| word == b"-arch" || word == b"-platform_version";
    arguments.iter().any(|argument| match argument.as_bytes().strip_prefix(b"@").map(as_path) {
        // A pipe can be read only once.
        Some(path) => path.is_file() && response::read(path).is_ok_and(|words| words.iter().any(|word| selects(word))),
        None => selects(argument.as_bytes()),
    })
}

fn parse_arguments(arguments: Vec<OsString>) -> Result<Options> {
    let options = Options { output: "a.out".into(), error_limit: 20, header_padding: 32, ..Options::default() };
    let mut parser = Parser { options, ..Parser::default() };
    let mut words: Vec<Name> = arguments.into_iter().rev().map(OsString::into_vec).collect();
    let mut errors = Vec::new();
    let mut response_files = 0;
    while let Some(word) = words.pop() {
        match word.as_slice() {
            // Only here does `@` name a response file: a value may well be `@rpath/libfoo.dylib`.
            [b'@', path @ ..] if response_files == MAX_RESPONSE_FILES => {
                let headline = format!("response file {} includes itself", as_path(path).display());
                return Err(Diagnostic::new(headline).into());
            }
            [b'@', path @ ..] => {
                response_files += 1;
                words.extend(response::read(as_path(path))?.into_iter().rev());
            }
            [b'-', ..] => {
                if let Err(error) = parser.option(&word, &mut words) {
                    errors.push(error);
                }
            }
            path => parser.options.inputs.push((Source::Path(as_path(path).into()), Mode::Normal)),
        }
    }
    Error::unless_empty(errors)?;
    Ok(parser.finish()?)
}

impl Parser {
    fn option(&mut self, word: &[u8], rest: &mut Vec<Name>) -> std::result::Result<(), Diagnostic> {
        let shown = String::from_utf8_lossy(word);
        let mut take = |usage: &str| {
            let count = usage.split(' ').count() - 1;
            let missing = || Diagnostic::new(format!("option {shown} needs a value")).remedy(format!("write {usage}"));
            let first = rest.len().checked_sub(count).ok_or_else(missing)?;
            Ok::<Vec<Name>, Diagnostic>(rest.drain(first..).rev().collect())
        };
        let is_named = |usage: &&str| usage.split(' ').next() == Some(&shown);
        if let Some(usage) = table::ignored().find(is_named) {
            take(usage)?;
            return Ok(());
        }
        if let Some(usage) = table::unsupported().find(is_named) {
            take(usage)?;
            let diagnostic = Diagnostic::new(format!("option {shown} is not supported"));
            return Err(diagnostic.remedy("leave it out, or use another linker for this output"));
        }
        let attached = |spec: &'static Spec| Some((spec, word.strip_prefix(spec.prefix()?.as_bytes())?));
        let outcome = if let Some(spec) = table::specs().find(|spec| spec.prefix().is_none() && is_named(&spec.usage)) {
            (spec.apply)(self, &take(spec.usage)?)
        } else if let Some((spec, value)) = table::specs().find_map(attached) {
            (spec.apply)(self, &if value.is_empty() { take(&format!("{shown} VALUE"))? } else { vec![value.into()] })
        } else if OPTIMIZER_PREFIXES.iter().any(|prefix| shown.starts_with(prefix)) {
            self.forward("", &word[2..])
        } else {
            let usages = table::specs().map(|spec| spec.usage).chain(table::ignored());
            let remedy = match nearest(&shown, usages.filter_map(|usage| usage.split(' ').next())) {
                Some(known) => format!("did you mean {known}?"),
                None => "`ingot -arch arm64 --help` lists the options".to_owned(),
            };
            return Err(Diagnostic::new(format!("unknown option {shown}")).remedy(remedy));
        };
        outcome.map_err(|why| Diagnostic::new(format!("bad option {shown}")).remedy(why))
    }

    fn finish(self) -> std::result::Result<Options, Diagnostic> {
        let mut options = self.options;
        if options.task == Task::PrintVersionAndLink && options.inputs.is_empty() {
            options.task = Task::PrintVersion;
        }
        if matches!(options.task, Task::PrintHelp | Task::PrintVersion) {
            return Ok(options);
        }
        let missing = |what: &str, remedy: &str| Diagnostic::new(format!("no {what} given")).remedy(remedy);
        options.cpu = self.cpu.ok_or_else(|| missing("processor", "pass -arch arm64 or -arch x86_64"))?;
        let version =
            self.minimum_os.ok_or_else(|| missing("system version", "pass, say, -platform_version macos 13.0 15.0"))?;
        let is_program = options.kind == Kind::Executable;
        options.minimum_os = version;
        if options.sdk == Version(0) {
            options.sdk = version;
        }
        options.no_pie &= is_program && options.cpu == Cpu::X86_64;
        options.chained_fixups = self.chained_fixups.unwrap_or(version >= Version::new(13, 0) && !options.no_pie);
        options.data_const = self.data_const.unwrap_or(version >= Version::new(10, 15) && !options.no_pie);
        options.sign = self.sign.unwrap_or(options.cpu == Cpu::Arm64);
        let page_zero = self.page_zero_size.unwrap_or(1 << 32) & !(options.cpu.page_size() - 1);
        options.page_zero_size = if is_program { page_zero } else { 0 };
        if !self.cache_policy.is_empty() {
            options.lto_arguments.push(format!("thinlto-cache-policy={}", self.cache_policy.join(":")));
        }
        let has_loader = options.inputs.iter().any(|(_, mode)| *mode == Mode::BundleLoader);
        let conflicts = [
            (options.inputs.is_empty(), "no input files", "name an object file"),
            (version < Version::new(10, 8), "macOS before 10.8 is not supported", "pass -mmacos-version-min"),
            (
                options.exported.is_some() && !options.unexported.is_empty(),
                "symbols are listed both as exported and as unexported",
                "use one kind of list",
            ),
            (has_loader && options.kind != Kind::Bundle, "-bundle_loader is only for bundles", "add -bundle"),
            (
                options.chained_fixups && options.no_pie,
                "chained fixups need a position-independent program",
                "drop -no_pie or -fixup_chains",
            ),
            (
                options.stack_size != 0 && (!is_program || !options.stack_size.is_multiple_of(options.cpu.page_size())),
                "-stack_size is only for programs, and must be a multiple of the page size",
                "give a multiple of 0x4000",
            ),
        ];
        match conflicts.into_iter().find(|&(applies, ..)| applies) {
            Some((_, headline, remedy)) => Err(Diagnostic::new(headline).remedy(remedy)),
            None => Ok(options),
        }
    }
}

impl Options {
    pub fn parse(arguments: Vec<OsString>) -> Result<Self> {
        parse_arguments(arguments)
    }

    pub fn help(optimizer_options: &[(&str, &str)]) -> String {
        table::help(optimizer_options)
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use std::path::Path;

    fn parsed(line: &str) -> Result<Options> {
        parse_arguments(
            format!("-arch arm64 -macosx_version_min 13.0 a.o {line}").split(' ').map(OsString::from).collect(),
        )
    }

    #[test]
    fn whole_words_outrank_attached_values() {
        let options = parsed("-lto_library x.dylib -load_hidden b.a -lm -weak-lz -L dir -rpath @loader_path").unwrap();
        let expected = [
            (Source::Path("b.a".into()), Mode::Hidden),
            (Source::Library("m".into()), Mode::Normal),
            (Source::Library("z".into()), Mode::Weak),
        ];
        assert_eq!(options.inputs[1..], expected);
        assert_eq!(options.library_paths, [Path::new("dir")]);
        assert_eq!(options.run_paths, [b"@loader_path"]);
    }

    #[test]
    fn the_optimizer_gets_its_options_in_one_spelling() {
        let line = "-plugin-opt=O3 -mllvm -x -cache_path_lto c -prune_after_lto 60 -prune_interval_lto 0 --lto-O1";
        let expected = "plugin-opt=O3 mllvm=-x thinlto-cache-dir=c lto-O1 \
                        thinlto-cache-policy=prune_after=60s:prune_interval=0s";
        assert_eq!(parsed(line).unwrap().lto_arguments.join(" "), expected);
    }
}
