//! Parsers for the values of options. A failure is a phrase that completes "invalid option X: ...".

use super::{Assignment, BuildId};
use std::ffi::OsString;
use std::os::unix::ffi::OsStringExt;
use std::path::PathBuf;

pub type Outcome<T = ()> = Result<T, String>;

pub fn path(value: impl Into<Vec<u8>>) -> PathBuf {
    OsString::from_vec(value.into()).into()
}

pub fn text(value: &[u8]) -> Outcome<&str> {
    str::from_utf8(value).map_err(|_| "its value is not UTF-8".into())
}

pub fn number(value: &[u8]) -> Outcome<u64> {
    let digits = text(value)?;
    let parsed = match digits.strip_prefix("0x").or_else(|| digits.strip_prefix("0X")) {
        Some(hex) => u64::from_str_radix(hex, 16),
        None if digits.starts_with('0') => u64::from_str_radix(digits, 8),
        None => digits.parse(),
    };
    parsed.map_err(|_| format!("`{digits}` is not a number"))
}

pub fn page_size(value: &[u8]) -> Outcome<u64> {
    let size = number(value)?;
    if size.is_power_of_two() && size <= 1 << 30 { Ok(size) } else { Err("expected a power of two up to 2^30".into()) }
}

pub fn choice<T: Copy>(value: &[u8], choices: &[(&str, T)]) -> Outcome<T> {
    choices.iter().find(|(name, _)| name.as_bytes() == value).map(|&(_, chosen)| chosen).ok_or_else(|| {
        let names: Vec<&str> = choices.iter().map(|&(name, _)| name).collect();
        format!("`{}` is not supported; use {}", String::from_utf8_lossy(value), names.join(" or "))
    })
}

pub fn build_id(value: Option<&[u8]>) -> Outcome<BuildId> {
    match value.unwrap_or(b"sha1") {
        b"none" => Ok(BuildId::None),
        b"fast" => Ok(BuildId::Hash(8)),
        b"md5" => Ok(BuildId::Hash(16)),
        b"sha1" | b"tree" => Ok(BuildId::Hash(20)),
        b"uuid" => {
            let mut bytes = vec![0; 16];
            getrandom::fill(&mut bytes).map_err(|error| format!("no random bytes: {error}"))?;
            Ok(BuildId::Fixed(bytes))
        }
        [b'0', b'x' | b'X', digits @ ..] if !digits.is_empty() && digits.len() % 2 == 0 => {
            let bytes = digits.chunks(2).map(|pair| number(&[b"0x", pair].concat()).map(|byte| byte as u8));
            bytes.collect::<Outcome<_>>().map(BuildId::Fixed)
        }
        _ => Err("use none, fast, md5, sha1, uuid, or 0x and an even number of hex digits".into()),
    }
}

/// `name=expression`, where the expression adds and subtracts numbers to at most one symbol.
pub fn assignment(value: &[u8]) -> Outcome<Assignment> {
    let malformed = || "expected NAME=NUMBER or NAME=SYMBOL, optionally with +NUMBER or -NUMBER".to_owned();
    let (name, mut rest) = text(value)?.split_once('=').ok_or_else(malformed)?;
    let mut assignment = Assignment { name: name.trim().into(), base: None, offset: 0 };
    let mut negative = false;
    loop {
        let (term, tail) = rest.split_at(rest.find(['+', '-']).unwrap_or(rest.len()));
        let term = term.trim();
        let is_name = !term.is_empty() && term.chars().all(|c| c.is_ascii_alphanumeric() || "_.$@".contains(c));
        if term.starts_with(|c: char| c.is_ascii_digit()) {
            let amount = number(term.as_bytes())?;
            assignment.offset = assignment.offset.wrapping_add(if negative { amount.wrapping_neg() } else { amount });
        } else if !is_name || negative || assignment.base.replace(term.into()).is_some() {
            return Err(malformed());
        }
        if tail.is_empty() {
            return if assignment.name.is_empty() { Err(malformed()) } else { Ok(assignment) };
        }
        (negative, rest) = (tail.starts_with('-'), &tail[1..]);
    }
}
