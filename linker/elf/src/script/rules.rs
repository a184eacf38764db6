//! The rules, such as `KEEP(*(.text .text.*))`, by which an output section takes input sections.

use super::lexer::Lexer;
use crate::number::parse_number;
use crate::origin::Origin;
use ingot_diagnostics::Result;
use ingot_linker_common::Pattern;
use object::elf;

#[derive(Clone)]
pub struct Rule<'a> {
    /// An index into [`super::Script::outputs`].
    pub output: usize,
    pub keep: bool,
    /// The keys to sort by, the most significant first.
    pub sort: Vec<Sort>,
    file: FilePattern<'a>,
    sections: Vec<(Pattern<'a>, Vec<FilePattern<'a>>)>,
    excluded: Vec<FilePattern<'a>>,
    required_flags: u32,
    forbidden_flags: u32,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Sort {
    File,
    Name,
    Alignment,
    Priority,
    /// Overrides `--sort-section`.
    Never,
}

#[derive(Clone)]
enum FilePattern<'a> {
    Any,
    Plain(Pattern<'a>),
    /// `archive:member`. No archive means a file outside any, and no member means all.
    Member(Option<Pattern<'a>>, Option<Pattern<'a>>),
}

impl FilePattern<'_> {
    fn matches(&self, origin: Option<&Origin>) -> bool {
        let Some(origin) = origin else { return matches!(self, Self::Any) };
        let is_archive = |pattern: &Pattern<'_>| {
            origin.member_of().is_some_and(|(path, _)| pattern.matches(path.as_bytes()))
                || origin.archive.as_ref().is_some_and(|name| pattern.matches(name.as_bytes()))
        };
        let is_file =
            |it: &Pattern<'_>| it.matches(origin.member_of().map_or(&origin.name[..], |(_, member)| member).as_bytes());
        match self {
            Self::Any => true,
            Self::Plain(pattern) => is_file(pattern) || is_archive(pattern),
            Self::Member(archive, member) => {
                archive.as_ref().map_or(origin.archive.is_none(), is_archive) && member.as_ref().is_none_or(is_file)
            }
        }
    }
}

impl<'a> Rule<'a> {
    /// `origin` is `None` for a section that no one input made.
    pub fn takes(&self, origin: Option<&Origin>, name: &[u8], flags: u32) -> bool {
        let is_among = |files: &[FilePattern<'_>]| origin.is_some() && files.iter().any(|file| file.matches(origin));
        self.sections.iter().any(|(pattern, excluded)| pattern.matches(name) && !is_among(excluded))
            && self.file.matches(origin)
            && !is_among(&self.excluded)
            && flags & (self.required_flags | self.forbidden_flags) == self.required_flags
    }

    /// What each of its file patterns says of a file. Files with equal answers are alike to the rule.
    pub fn view_of(&self, origin: &Origin) -> impl Iterator<Item = bool> {
        let exclusions = self.excluded.iter().chain(self.sections.iter().flat_map(|(_, excluded)| excluded));
        std::iter::once(&self.file).chain(exclusions).map(move |pattern| pattern.matches(Some(origin)))
    }

    pub fn names_files(&self) -> bool {
        !matches!(self.file, FilePattern::Any)
            || !self.excluded.is_empty()
            || self.sections.iter().any(|(_, excluded)| !excluded.is_empty())
    }

    /// One description gives a rule for each run of patterns that are sorted alike.
    pub(super) fn parse(lexer: &mut Lexer<'a>, output: usize) -> Result<Vec<Self>> {
        let keep = lexer.take(&["KEEP", "("]);
        let (required_flags, forbidden_flags) = flags(lexer)?;
        let mut sort = sorting(lexer)?;
        let excluded = exclusions(lexer)?;
        let file = file_pattern(lexer)?;
        for _ in sort.iter() {
            lexer.expect(")")?;
        }
        sort = sort.iter().filter(|&&key| key != Sort::Never).map(|_| Sort::File).collect();
        let blank = Self { output, keep, sort, file, sections: Vec::new(), excluded, required_flags, forbidden_flags };
        let mut rules: Vec<Self> = Vec::new();
        if !lexer.take(&["("]) {
            rules.push(Self { sections: vec![(pattern(lexer, b"*")?, Vec::new())], ..blank });
        } else {
            while !lexer.take(&[")"]) {
                let mut excluded = exclusions(lexer)?;
                let keys = sorting(lexer)?;
                excluded.extend(exclusions(lexer)?);
                let name = lexer.word()?.text;
                for _ in keys.iter() {
                    lexer.expect(")")?;
                }
                lexer.take(&[","]);
                let sort = [&blank.sort[..], &keys].concat();
                let section = (pattern(lexer, name)?, excluded);
                match rules.last_mut().filter(|rule| rule.sort == sort) {
                    Some(rule) => rule.sections.push(section),
                    None => rules.push(Self { sort, sections: vec![section], ..blank.clone() }),
                }
            }
        }
        if keep {
            lexer.expect(")")?;
        }
        Ok(rules)
    }
}

fn pattern<'a>(lexer: &Lexer<'a>, text: &'a [u8]) -> Result<Pattern<'a>> {
    Pattern::new(text, false, false).map_err(|why| lexer.error(&why))
}

fn file_pattern<'a>(lexer: &mut Lexer<'a>) -> Result<FilePattern<'a>> {
    let text = lexer.word()?.text;
    let part = |text: &'a [u8]| if text.is_empty() { Ok(None) } else { pattern(lexer, text).map(Some) };
    Ok(match memchr::memchr(b':', text) {
        Some(colon) => FilePattern::Member(part(&text[..colon])?, part(&text[colon + 1..])?),
        None if text == b"*" => FilePattern::Any,
        None => FilePattern::Plain(pattern(lexer, text)?),
    })
}

fn exclusions<'a>(lexer: &mut Lexer<'a>) -> Result<Vec<FilePattern<'a>>> {
    let mut files = Vec::new();
    if lexer.take(&["EXCLUDE_FILE", "("]) {
        while !lexer.take(&[")"]) {
            files.push(file_pattern(lexer)?);
        }
    }
    Ok(files)
}

/// Opens a parenthesis for each key that it returns.
fn sorting(lexer: &mut Lexer<'_>) -> Result<Vec<Sort>> {
    const KEYS: [(&str, Sort); 5] = [
        ("SORT", Sort::Name),
        ("SORT_BY_NAME", Sort::Name),
        ("SORT_BY_ALIGNMENT", Sort::Alignment),
        ("SORT_BY_INIT_PRIORITY", Sort::Priority),
        ("SORT_NONE", Sort::Never),
    ];
    let keys =
        std::iter::from_fn(|| KEYS.iter().find(|(name, _)| lexer.take(&[name, "("])).map(|&(_, key)| key)).collect();
    if lexer.take(&["REVERSE", "("]) { Err(lexer.error("REVERSE is not supported")) } else { Ok(keys) }
}

/// The flags that a section must have, and must not.
fn flags(lexer: &mut Lexer<'_>) -> Result<(u32, u32)> {
    let mut masks = (0, 0);
    if !lexer.take(&["INPUT_SECTION_FLAGS", "("]) {
        return Ok(masks);
    }
    while !lexer.take_punctuation(")") {
        let mask = if lexer.take_punctuation("!") { &mut masks.1 } else { &mut masks.0 };
        *mask |= match lexer.name().map(|token| token.text).unwrap_or_default() {
            b"SHF_WRITE" => elf::SHF_WRITE,
            b"SHF_ALLOC" => elf::SHF_ALLOC,
            b"SHF_EXECINSTR" => elf::SHF_EXECINSTR,
            b"SHF_MERGE" => elf::SHF_MERGE,
            b"SHF_STRINGS" => elf::SHF_STRINGS,
            b"SHF_LINK_ORDER" => elf::SHF_LINK_ORDER,
            b"SHF_GROUP" => elf::SHF_GROUP,
            b"SHF_TLS" => elf::SHF_TLS,
            other => parse_number(other).map_err(|_| lexer.error("expected a section flag"))? as u32,
        };
        lexer.take_punctuation("&");
    }
    Ok(masks)
}
