//! GNU spelling rules: long options take one dash or two, values follow `=` or come as the next word, and
//! one-letter options may have their value attached.

use super::kinds::{InputMode, Source};
use super::state::Parser;
use super::table::{self, Action, Spec};
use super::{Options, Task, values};
use ingot_diagnostics::{Diagnostic, Error, Result};
use ingot_linker_common::hints;
use std::ffi::OsString;

/// Families of options that belong to the optimizer. Their values are always attached with `=`.
const OPTIMIZER_PREFIXES: [&str; 3] = ["--lto-", "--no-lto-", "--thinlto-"];

impl Parser {
    fn option(&mut self, word: &[u8], rest: &mut impl Iterator<Item = Vec<u8>>) -> Result<()> {
        let shown = String::from_utf8_lossy(word);
        let Some((spec, attached)) = find_option(word) else {
            if OPTIMIZER_PREFIXES.iter().any(|prefix| shown.starts_with(prefix)) {
                return self.forward(&word[2..]).map_err(|why| invalid(&shown, &why));
            }
            return Err(unknown(&shown).into());
        };
        let mut value = || {
            let value = attached.map(<[u8]>::to_vec).or_else(|| rest.next());
            value.ok_or_else(|| Diagnostic::new(format!("option {shown} needs a value")))
        };
        let outcome = match spec.action {
            Action::Flag(_) if attached.is_some() => Err("it takes no value".into()),
            Action::Flag(apply) => {
                apply(self);
                Ok(())
            }
            Action::Text(apply) => {
                apply(self, value()?);
                Ok(())
            }
            Action::Checked(apply) => apply(self, &value()?),
            Action::Optional(apply) => apply(self, attached),
            Action::Forward => self.forward(&[spec.name().as_bytes(), b"=", &value()?].concat()),
            Action::Unsupported { takes_value } => {
                if takes_value {
                    value()?;
                }
                let diagnostic = Diagnostic::new(format!("option {shown} is not supported"));
                return Err(diagnostic.remedy("leave it out, or use another linker for this output").into());
            }
        };
        outcome.map_err(|why| invalid(&shown, &why))
    }
}

fn parse_words(words: Vec<Vec<u8>>) -> Result<Options> {
    let mut parser = Parser {
        options: Options { words: words.clone(), ..Options::initial() },
        mode: InputMode::default(),
        saved_modes: vec![],
        announce_version: false,
    };
    let mut errors = Vec::new();
    let mut words = words.into_iter();
    while let Some(word) = words.next() {
        if word.len() < 2 || word[0] != b'-' {
            parser.add_input(Source::Path(values::path(word)));
        } else if let Err(Error(diagnostics)) = parser.option(&word, &mut words) {
            errors.extend(diagnostics);
        }
    }
    let Parser { mut options, announce_version, .. } = parser;
    // Build systems probe with `--version` among whatever else the compiler driver passes.
    if options.task != Task::Link {
        return Ok(options);
    }
    Error::unless_empty(errors)?;
    options.reconcile()?;
    match (announce_version, options.inputs.iter().all(|input| matches!(input.source, Source::Definition(_)))) {
        (true, true) => options.task = Task::AnnounceVersion,
        (true, false) => options.task = Task::PrintVersionAndLink,
        (false, true) => return Err(Diagnostic::new("no input files").remedy("see `ingot --help`").into()),
        (false, false) => {}
    }
    Ok(options)
}

/// The option that a word names, and the value attached to it.
pub fn find_option(word: &[u8]) -> Option<(&'static Spec, Option<&[u8]>)> {
    let two_dashes = word.starts_with(b"--");
    let body = &word[1 + usize::from(two_dashes)..];
    let (name, value) = match memchr::memchr(b'=', body) {
        Some(equals) => (&body[..equals], Some(&body[equals + 1..])),
        None => (body, None),
    };
    // With one dash, a word that starts with `o` always names the output.
    if name.len() > 1
        && (two_dashes || name[0] != b'o')
        && let Some(spec) = table::named(name)
    {
        return Some((spec, value));
    }
    if two_dashes {
        return None;
    }
    let (letter, attached) = body.split_at_checked(1)?;
    let spec = table::named(letter)?;
    match attached {
        [] => Some((spec, None)),
        _ if spec.needs_value() => Some((spec, Some(attached))),
        _ => None,
    }
}

fn invalid(option: &str, why: &str) -> Error {
    Diagnostic::new(format!("invalid option {option}: {why}")).into()
}

fn unknown(word: &str) -> Diagnostic {
    let name = word.trim_start_matches('-').split('=').next().unwrap_or_default();
    let remedy = match hints::nearest(name, table::long_names()) {
        Some(known) => format!("did you mean --{known}?"),
        None => "`ingot --help` lists the options".to_owned(),
    };
    Diagnostic::new(format!("unknown option {word}")).remedy(remedy)
}

impl Options {
    /// Parses the arguments that follow the command's name.
    pub fn parse(arguments: impl IntoIterator<Item = OsString>) -> Result<Self> {
        parse_words(ingot_files::response::expand(arguments)?)
    }

    /// Without response files.
    pub(crate) fn from_words(words: Vec<Vec<u8>>) -> Result<Self> {
        parse_words(words)
    }

    /// The text that `--help` prints, given the usage and meaning of each option that the optimizer interprets.
    pub fn help(optimizer_options: &[(&str, &str)]) -> String {
        table::help(optimizer_options)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn parsed(line: &str) -> Result<Options> {
        parse_words(line.split(' ').map(Vec::from).collect())
    }

    #[test]
    fn every_spelling_of_a_value_is_the_same() {
        for line in ["-soname x a.o", "--soname x a.o", "-soname=x a.o", "--soname=x a.o", "-h x a.o", "-hx a.o"] {
            assert_eq!(parsed(line).unwrap().soname.as_deref(), Some(&b"x"[..]), "{line}");
        }
    }

    #[test]
    fn a_long_name_beats_a_letter_with_a_value() {
        let options = parsed("-export-dynamic -emain -output a.o").unwrap();
        assert!(options.export_dynamic);
        assert_eq!(options.entry.as_deref(), Some(&b"main"[..]));
        assert_eq!(options.output.to_str(), Some("utput"));
    }

    #[test]
    fn optimizer_options_are_collected_in_order() {
        let line = "--lto-O2 -plugin p.so -plugin-opt=mcpu=x86-64 -mllvm -foo --save-temps --llvm-library l.so a.o";
        let expected = ["lto-O2", "plugin-opt=mcpu=x86-64", "mllvm=-foo", "save-temps", "llvm-library=l.so"];
        assert_eq!(parsed(line).unwrap().lto_arguments, expected);
    }

    #[test]
    fn states_nest() {
        let options = parsed("--as-needed --push-state --no-as-needed -la --pop-state -lb").unwrap();
        assert_eq!(options.inputs.iter().map(|input| input.mode.as_needed).collect::<Vec<_>>(), [false, true]);
    }
}
