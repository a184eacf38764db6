//! Optimization remarks in LLVM's sense: what `-Rpass` prints and `-fsave-optimization-record` writes.

use std::fmt::{self, Write};
use std::path::PathBuf;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Kind {
    Passed,
    Missed,
    Analysis,
}

impl Kind {
    pub const ALL: [Self; 3] = [Self::Passed, Self::Missed, Self::Analysis];

    /// LLVM's option that chooses which remarks of this kind are printed.
    pub fn option(self) -> &'static str {
        ["pass-remarks", "pass-remarks-missed", "pass-remarks-analysis"][self as usize]
    }
}

/// Which remarks the user wants, and where.
#[derive(Clone, Debug, Default)]
pub struct RemarkOptions {
    /// For each [`Kind`], a regular expression for the passes whose remarks are printed.
    pub printed: [Option<String>; 3],
    pub file: Option<PathBuf>,
    /// A regular expression for the passes whose remarks go into the file.
    pub recorded: Option<String>,
    pub is_bitstream: bool,
    pub with_hotness: bool,
    /// Remarks about code that the profile counts less often are dropped.
    pub hotness_threshold: u64,
}

impl RemarkOptions {
    pub fn are_wanted(&self) -> bool {
        self.file.is_some() || self.are_printed()
    }

    pub fn are_printed(&self) -> bool {
        self.printed.iter().any(Option::is_some)
    }

    /// Whether LLVM must be set up to record them, without which it also knows no hotness.
    pub fn need_record(&self) -> bool {
        self.file.is_some() || self.are_printed() && self.with_hotness
    }

    /// The options that make LLVM print its remarks.
    pub fn llvm_filters(&self) -> Vec<String> {
        let filters = Kind::ALL.into_iter().zip(&self.printed);
        filters.filter_map(|(kind, filter)| Some(format!("-{}={}", kind.option(), filter.as_ref()?))).collect()
    }

    /// The options of `opt` and `llc` that choose what they record.
    pub fn llvm_record_options(&self) -> Vec<String> {
        let mut options = Vec::new();
        options.extend(self.recorded.as_ref().map(|filter| format!("-pass-remarks-filter={filter}")));
        if self.with_hotness {
            options.push("-pass-remarks-with-hotness".to_owned());
            options.push(format!("-pass-remarks-hotness-threshold={}", self.hotness_threshold));
        }
        options
    }
}

#[derive(Clone, Debug)]
pub struct SourceLocation {
    pub file: String,
    pub line: u32,
    pub column: u32,
}

/// One decision of one of Ingot's own passes.
#[derive(Clone, Debug)]
pub struct Remark {
    pub kind: Kind,
    /// The name of the nearest pass in LLVM.
    pub pass: &'static str,
    /// That pass's name for such a remark.
    pub name: &'static str,
    /// The symbol of the function that it is about.
    pub function: String,
    pub location: Option<SourceLocation>,
    /// How often the profile counts the code.
    pub hotness: Option<u64>,
    /// The pieces of the message. Those that are only text have the key `String`.
    pub arguments: Vec<(&'static str, String)>,
}

impl Remark {
    pub fn new(kind: Kind, pass: &'static str, name: &'static str, function: &[u8]) -> Self {
        let function = String::from_utf8_lossy(function).into_owned();
        Self { kind, pass, name, function, location: None, hotness: None, arguments: Vec::new() }
    }

    #[must_use]
    pub fn text(self, text: impl fmt::Display) -> Self {
        self.value("String", text)
    }

    #[must_use]
    pub fn value(mut self, key: &'static str, value: impl fmt::Display) -> Self {
        self.arguments.push((key, value.to_string()));
        self
    }

    /// One document of LLVM's YAML format.
    pub fn to_yaml(&self) -> String {
        let mut text =
            format!("--- !{:?}\nPass:            {}\nName:            {}\n", self.kind, self.pass, self.name);
        if let Some(SourceLocation { file, line, column }) = &self.location {
            let _ = writeln!(text, "DebugLoc:        {{ File: {}, Line: {line}, Column: {column} }}", scalar(file));
        }
        let _ = writeln!(text, "Function:        {}", scalar(&self.function));
        if let Some(hotness) = self.hotness {
            let _ = writeln!(text, "Hotness:         {hotness}");
        }
        text += "Args:\n";
        for (key, value) in &self.arguments {
            let _ = writeln!(text, "  - {:17}{}", format!("{key}:"), scalar(value));
        }
        text + "...\n"
    }
}

/// As LLVM prints it.
impl fmt::Display for Remark {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match &self.location {
            Some(SourceLocation { file, line, column }) => write!(f, "remark: {file}:{line}:{column}: ")?,
            None => write!(f, "remark: <unknown>:0:0: ")?,
        }
        for (_, value) in &self.arguments {
            f.write_str(value)?;
        }
        match self.hotness {
            Some(hotness) => write!(f, " (hotness: {hotness})"),
            None => Ok(()),
        }
    }
}

/// Quotes whatever YAML could take for anything but text.
fn scalar(text: &str) -> String {
    const KEYWORDS: [&str; 9] = ["null", "true", "false", "yes", "no", "on", "off", "y", "n"];
    let is_plain = text.starts_with(|first: char| first.is_ascii_alphabetic() || first == '_')
        && text.chars().all(|character| character.is_ascii_alphanumeric() || "_.".contains(character))
        && !KEYWORDS.contains(&text.to_ascii_lowercase().as_str());
    if is_plain {
        return text.to_owned();
    }
    if !text.contains(char::is_control) {
        return format!("'{}'", text.replace('\'', "''"));
    }
    let mut quoted = String::from('"');
    for character in text.chars() {
        if character.is_control() || character == '"' || character == '\\' {
            let _ = write!(quoted, "\\x{:02x}", character as u32);
        } else {
            quoted.push(character);
        }
    }
    quoted + "\""
}
