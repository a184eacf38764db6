//! ar's command line, which is older than the conventions that clap parses.

use crate::archive::Format;
use crate::write::Settings;
use clap::{Arg, ArgAction, Command, ValueHint};
use ingot_diagnostics::{Diagnostic, Error, Result};
use std::ffi::{OsStr, OsString};
use std::os::unix::ffi::OsStrExt;
use std::path::PathBuf;

/// Meson looks for `[D]`, `[T]` and `@<` here before it uses them.
const LETTERS: &str = "\
Operations:
  d    Delete members
  m    Move members, by default to the end
  p    Print the contents of members
  q    Append files
  r    Replace members with files, or else append them
  s    Write the index, as ranlib does
  t    List members
  x    Extract members into the current folder

Modifiers:
  [a]  Put the files after the member POSITION
  [b]  Put them before it; also [i]
  [c]  Create the archive without saying so
  [D]  Set dates and owners to zero (default)
  [L]  Append the members of an archive rather than the archive
  [N]  Take the member that is number COUNT among those of its name
  [o]  Give extracted files the members' dates
  [O]  List the members' offsets
  [P]  Store and match whole paths
  [s]  Write an index (default)
  [S]  Write no index
  [T]  Make a thin archive
  [u]  Replace only members that are older than their files
  [U]  Store dates, owners and permissions
  [v]  Say what is done, or list in detail

@<file> stands for the words in that file.";

const FORMATS: [(&str, (Format, bool)); 5] = [
    ("gnu", (Format::Gnu, false)),
    ("gnu64", (Format::Gnu, true)),
    ("darwin", (Format::Darwin, false)),
    ("darwin64", (Format::Darwin, true)),
    ("bsd", (Format::Bsd, false)),
];

pub fn command() -> Command {
    let flag = |name, help| Arg::new(name).action(ArgAction::SetTrue).help(help);
    let formats = FORMATS.map(|(name, _)| name);
    Command::new("ar")
        .about("Create, change and extract archives, with an index that covers bitcode")
        .version(crate::version::VERSION)
        .override_usage("ingot ar [OPTIONS] [-]OPERATION[MODIFIERS] [POSITION] [COUNT] ARCHIVE [FILE]...")
        .arg(Arg::new("words").num_args(0..).value_hint(ValueHint::FilePath).hide(true))
        .arg(flag("script", "Run the MRI script on standard input").short('M'))
        .arg(flag("thin", "Make a thin archive, which names its members' files").long("thin"))
        .arg(
            Arg::new("FORMAT")
                .long("format")
                .value_parser(formats)
                .help("By default the archive's, or its first member's"),
        )
        .arg(Arg::new("FOLDER").long("output").value_hint(ValueHint::DirPath).help("Extract into FOLDER"))
        .after_help(LETTERS)
}

pub enum Task {
    Help,
    Version,
    Script(Options),
    Operate(Operation, Options),
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Operation {
    Delete,
    Move,
    Print,
    Append,
    Replace,
    Index,
    List,
    Extract,
}

const OPERATIONS: [(u8, Operation); 7] = [
    (b'd', Operation::Delete),
    (b'm', Operation::Move),
    (b'p', Operation::Print),
    (b'q', Operation::Append),
    (b'r', Operation::Replace),
    (b't', Operation::List),
    (b'x', Operation::Extract),
];

#[derive(Clone, Default)]
pub struct Options {
    pub archive: PathBuf,
    pub files: Vec<PathBuf>,
    /// The member beside which files go, and whether they go after it.
    pub position: Option<(PathBuf, bool)>,
    /// Which of several members of one name is meant, from 1.
    pub instance: usize,
    pub format: Option<(Format, bool)>,
    pub settings: Settings,
    pub output: PathBuf,
    pub thin: bool,
    pub quiet: bool,
    pub verbose: bool,
    pub flatten: bool,
    pub keep_dates: bool,
    pub show_offsets: bool,
    pub whole_paths: bool,
    pub only_newer: bool,
}

fn misuse(problem: String) -> Error {
    Diagnostic::new(problem).remedy("`ingot ar --help` lists the operations and modifiers").into()
}

impl Task {
    pub fn parse(words: &[OsString]) -> Result<Self> {
        let mut options = Options { instance: 1, ..Options::default() };
        let mut letters = Vec::new();
        let mut operands = Vec::new();
        let mut words = words.iter();
        while let Some(word) = words.next() {
            match word.as_bytes() {
                b"--" => operands.extend(words.by_ref()),
                b"--help" => letters.push(b'h'),
                b"--version" => letters.push(b'V'),
                b"--thin" => letters.push(b'T'),
                b"-X32_64" | b"-Xany" => {}
                [b'-', b'-', long @ ..] => {
                    let mut parts = long.splitn(2, |&byte| byte == b'=');
                    let name = parts.next().unwrap_or_default();
                    let value = parts.next().map(OsStr::from_bytes).or_else(|| words.next().map(OsString::as_os_str));
                    options.set(&String::from_utf8_lossy(name), value)?;
                }
                [b'-', more @ ..] if !more.is_empty() => letters.extend(more),
                _ => operands.push(word),
            }
        }
        let is_verb = |letter: &u8| b"hVMs".contains(letter) || OPERATIONS.iter().any(|(known, _)| known == letter);
        if !letters.iter().any(is_verb) && !operands.is_empty() {
            letters.extend(operands.remove(0).as_bytes());
        }
        for &letter in &letters {
            if !is_verb(&letter) || letter == b's' {
                options.modify(letter)?;
            }
        }
        let has = |letter| letters.contains(&letter);
        let named: Vec<_> = OPERATIONS.iter().filter(|(letter, _)| has(*letter)).collect();
        let operation = match named[..] {
            _ if has(b'h') => return Ok(Self::Help),
            _ if has(b'V') => return Ok(Self::Version),
            [] if has(b'M') => return Ok(Self::Script(options)),
            [] if has(b's') => Operation::Index,
            [&(_, operation)] if !has(b'M') => operation,
            _ => return Err(misuse("ar needs exactly one of the operations d, m, p, q, r, s, t and x".into())),
        };
        let mut operands = operands.into_iter().map(PathBuf::from);
        let mut next = |what: &str| operands.next().ok_or_else(|| misuse(format!("ar needs {what}")));
        if has(b'a') || has(b'b') || has(b'i') {
            if !matches!(operation, Operation::Move | Operation::Replace) {
                return Err(misuse("the modifiers a, b and i go only with m and r".into()));
            }
            options.position = Some((next("the name of a member after a, b or i")?, has(b'a')));
        }
        if has(b'N') {
            let count = next("a count after N")?;
            let number = count.to_str().and_then(|count| count.parse().ok()).filter(|&number| number > 0);
            options.instance = number.ok_or_else(|| misuse(format!("{} is not a count", count.display())))?;
        }
        options.archive = next("the name of an archive")?;
        options.files = operands.collect();
        Ok(Self::Operate(operation, options))
    }
}

impl Options {
    fn modify(&mut self, letter: u8) -> Result<()> {
        match letter {
            b'c' => self.quiet = true,
            b'D' | b'U' => self.settings.deterministic = letter == b'D',
            b'L' => self.flatten = true,
            b'o' => self.keep_dates = true,
            b'O' => self.show_offsets = true,
            b'P' => self.whole_paths = true,
            b's' | b'S' => self.settings.index = letter == b's',
            b'T' => self.thin = true,
            b'u' => self.only_newer = true,
            b'v' => self.verbose = true,
            // The first four take operands, and the last once chose a folder for temporary files.
            b'a' | b'b' | b'i' | b'N' | b'l' => {}
            _ => return Err(misuse(format!("ar has no operation or modifier `{}`", letter.escape_ascii()))),
        }
        Ok(())
    }

    fn set(&mut self, name: &str, value: Option<&OsStr>) -> Result<()> {
        let value = || value.ok_or_else(|| misuse(format!("--{name} needs a value")));
        match name {
            "format" if value()? == "default" => self.format = None,
            "format" => {
                let value = value()?;
                let known = FORMATS.iter().find(|(known, _)| value == *known);
                self.format = Some(known.ok_or_else(|| misuse(format!("unknown format {}", value.display())))?.1);
            }
            "output" => self.output = value()?.into(),
            // Every kind of member is recognised by its contents.
            "plugin" | "target" => {
                value()?;
            }
            _ => return Err(misuse(format!("ar has no option --{name}"))),
        }
        Ok(())
    }
}
