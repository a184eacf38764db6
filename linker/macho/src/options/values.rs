//! Reads the values of options, and the lists that they name.

use super::{Name, SectionName, Source, Undefined};
use crate::target::Version;
use ingot_files::text::lines;
use ingot_linker_common::symbol_list::check_name;
use std::ffi::OsStr;
use std::os::unix::ffi::OsStrExt;
use std::path::{Path, PathBuf};

/// The error is the remedy.
pub type Outcome<T = ()> = Result<T, String>;

pub fn as_path(value: &[u8]) -> &Path {
    Path::new(OsStr::from_bytes(value))
}

pub fn path(value: &[u8]) -> PathBuf {
    as_path(value).into()
}

pub fn text(value: &[u8]) -> Outcome<&str> {
    str::from_utf8(value).map_err(|_| "its value must be UTF-8".into())
}

pub fn version(value: &[u8]) -> Outcome<Version> {
    Version::parse(text(value)?).ok_or_else(|| "a version is X[.Y[.Z]], at most 65535.255.255".into())
}

pub fn count(value: &[u8]) -> Outcome<usize> {
    text(value)?.parse().map_err(|_| "give a whole number".into())
}

/// ld64 reads every size as hexadecimal, with or without `0x`.
pub fn size(value: &[u8], limit: u64) -> Outcome<u64> {
    let digits = text(value)?.trim_start_matches("0x").trim_start_matches("0X");
    let size = u64::from_str_radix(digits, 16).ok().filter(|&size| size <= limit);
    size.ok_or_else(|| format!("give a hexadecimal number up to {limit:#x}"))
}

pub fn short_name(value: &[u8]) -> Outcome<Name> {
    if !(1..=16).contains(&value.len()) {
        return Err("the name of a segment or section has 1 to 16 bytes".into());
    }
    Ok(value.into())
}

pub fn section_name(values: &[Name]) -> Outcome<SectionName> {
    Ok(SectionName { segment: short_name(&values[0])?, section: short_name(&values[1])? })
}

pub fn protection(value: &[u8]) -> Outcome<u32> {
    value.iter().try_fold(0, |bits, letter| match letter {
        b'r' => Ok(bits | 1),
        b'w' => Ok(bits | 2),
        b'x' => Ok(bits | 4),
        b'-' => Ok(bits),
        _ => Err("a protection is made of r, w, x and -".into()),
    })
}

pub fn file(values: &[Name]) -> Source {
    Source::Path(path(&values[0]))
}

pub fn library(values: &[Name]) -> Source {
    Source::Library(path(&values[0]).into())
}

pub fn framework(values: &[Name]) -> Source {
    Source::Framework(path(&values[0]).into())
}

pub fn undefined(value: &[u8]) -> Outcome<Undefined> {
    match value {
        b"error" => Ok(Undefined::Error),
        b"warning" => Ok(Undefined::Warn),
        b"suppress" | b"dynamic_lookup" => Ok(Undefined::LookUp),
        _ => Err("give error, warning, suppress or dynamic_lookup".into()),
    }
}

pub fn alignment(value: &[u8]) -> Outcome<u8> {
    let bytes = size(value, 1 << 15)?;
    if !bytes.is_power_of_two() {
        return Err("give a power of two".into());
    }
    Ok(bytes.ilog2() as u8)
}

/// -1 means never, for which a century will do.
pub fn prune_interval(value: &[u8]) -> Outcome<String> {
    Ok(if value == b"-1" { "prune_interval=876000h".into() } else { format!("prune_interval={}s", count(value)?) })
}

fn read_text(path: &Path) -> Outcome<Vec<u8>> {
    let text = std::fs::read(path).map_err(|error| format!("cannot read {}: {error}", path.display()))?;
    Ok(ingot_files::text::decode(&text))
}

/// The lines that are not empty, without their line ends or a byte order mark.
pub fn read_lines(path: &Path) -> Outcome<Vec<Name>> {
    Ok(lines(&read_text(path)?).filter(|line| !line.is_empty()).map(Vec::from).collect())
}

/// The names in a list of symbols, where `#` starts a comment and white space around a name means nothing.
pub fn names(values: &[Name]) -> Outcome<Vec<Name>> {
    let path = as_path(&values[0]);
    let mut names = Vec::new();
    for (number, line) in (1..).zip(lines(&read_text(path)?)) {
        let name = line.split(|&byte| byte == b'#').next().unwrap_or_default().trim_ascii();
        check_name(name).map_err(|why| format!("{}:{number}: {why}", path.display()))?;
        if !name.is_empty() {
            names.push(name.to_vec());
        }
    }
    Ok(names)
}
