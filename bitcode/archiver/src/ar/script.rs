//! MRI scripts, which builds use mostly to merge archives.

use super::members::find_all;
use super::options::{Operation, Options};
use super::{edit, inspect};
use crate::archive::Archive;
use crate::paths::{as_path, cannot_read};
use crate::write::write;
use ingot_diagnostics::{Diagnostic, Result};
use ingot_files::Storage;
use std::io::Read;
use std::path::PathBuf;

pub fn run(options: &Options) -> Result<()> {
    let mut text = Vec::new();
    std::io::stdin().read_to_end(&mut text).map_err(|error| cannot_read("standard input".as_ref(), &error))?;
    let storage = Storage::default();
    let mut script = Script { options: options.clone(), storage: &storage, current: None };
    for (line, words) in statements(&ingot_files::text::decode(&text)) {
        let command = words[0].to_string_lossy().to_ascii_uppercase();
        if command == "END" {
            break;
        }
        script.options.files = words[1..].to_vec();
        script.execute(&command).map_err(|mut error| {
            for problem in &mut error.0 {
                problem.places.push(format!("at line {line} of the script"));
            }
            error
        })?;
    }
    Ok(())
}

struct Script<'a> {
    /// Its `files` are the operands of the statement at hand.
    options: Options,
    storage: &'a Storage,
    current: Option<Archive<'a>>,
}

impl Script<'_> {
    fn execute(&mut self, command: &str) -> Result<()> {
        let options = &mut self.options;
        let storage = self.storage;
        let split_off_archive = |options: &mut Options| {
            if options.files.is_empty() {
                Err(Diagnostic::new(format!("{command} needs the name of an archive")))
            } else {
                Ok(options.files.remove(0))
            }
        };
        let archive = self.current.as_mut().ok_or_else(|| {
            Diagnostic::new(format!("{command} has no archive to work on")).remedy("begin with CREATE or OPEN")
        });
        match command {
            "CREATE" | "CREATETHIN" => {
                self.current = Some(Archive::empty(&split_off_archive(options)?, command == "CREATETHIN", storage));
            }
            "OPEN" => self.current = Some(Archive::open(&split_off_archive(options)?, storage)?),
            "VERBOSE" => options.verbose = !options.verbose,
            "DIRECTORY" => inspect::list(&Archive::open(&split_off_archive(options)?, storage)?, options)?,
            "ADDLIB" => {
                let archive = archive?;
                let mut library = Archive::open(&split_off_archive(options)?, storage)?;
                if !options.files.is_empty() {
                    let chosen = find_all(&library, options)?;
                    library.members = chosen.into_iter().map(|position| library.members[position].clone()).collect();
                }
                archive.members.extend(archive.members_of(&library)?);
            }
            "ADDMOD" => drop(edit::apply(Operation::Append, archive?, options)?),
            "REPLACE" => drop(edit::apply(Operation::Replace, archive?, options)?),
            "DELETE" => drop(edit::apply(Operation::Delete, archive?, options)?),
            "CLEAR" => archive?.members.clear(),
            "EXTRACT" => inspect::extract(archive?, options)?,
            "LIST" => inspect::list(archive?, &Options { verbose: true, ..options.clone() })?,
            "SAVE" => {
                let archive = archive?;
                if let Some((format, wide)) = options.format {
                    archive.format = Some(format);
                    archive.wide = wide;
                }
                write(archive, options.settings)?;
            }
            _ => return Err(Diagnostic::new(format!("unknown MRI command {command}")).into()),
        }
        Ok(())
    }
}

/// Each statement's last line and its words. `*` and `;` start comments, and a final `+` continues a line.
fn statements(text: &[u8]) -> Vec<(usize, Vec<PathBuf>)> {
    let mut statements = Vec::new();
    let mut words = Vec::new();
    for (number, mut line) in (1..).zip(text.split(|&byte| byte == b'\n')) {
        while let [first, rest @ ..] = line {
            let ends_word = |byte: &u8| byte.is_ascii_whitespace() || b",();*".contains(byte);
            let (word, after) = match first {
                b'*' | b';' => break,
                b'"' => {
                    let end = rest.iter().position(|&byte| byte == b'"').unwrap_or(rest.len());
                    (&rest[..end], rest.get(end + 1..).unwrap_or_default())
                }
                _ if ends_word(first) => (&[][..], rest),
                _ => line.split_at(line.iter().position(ends_word).unwrap_or(line.len())),
            };
            if !word.is_empty() {
                words.push(as_path(word).to_owned());
            }
            line = after;
        }
        if words.pop_if(|last| last.as_os_str() == "+").is_none() && !words.is_empty() {
            statements.push((number, std::mem::take(&mut words)));
        }
    }
    statements
}
