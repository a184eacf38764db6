//! Parsers for the values of options. A failure is a phrase that completes "invalid option X: ...".

use super::kinds::BuildId;
use crate::number::parse_number;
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

pub fn page_size(value: &[u8]) -> Outcome<u64> {
    let size = parse_number(value)?;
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
            let bytes = digits.chunks(2).map(|pair| parse_number(&[b"0x", pair].concat()).map(|byte| byte as u8));
            bytes.collect::<Outcome<_>>().map(BuildId::Fixed)
        }
        _ => Err("use none, fast, md5, sha1, uuid, or 0x and an even number of hex digits".into()),
    }
}

/// An address, which options such as `-Ttext` give in hexadecimal with or without `0x`.
pub fn address(value: &[u8]) -> Outcome<u64> {
    parse_number(&[b"0x", value.strip_prefix(b"0x").unwrap_or(value)].concat())
}

/// Turns each `%XX` into the byte that it stands for.
pub fn percent_decoded(mut value: &[u8]) -> Outcome<Vec<u8>> {
    let mut bytes = Vec::new();
    while let Some(&byte) = value.split_off_first() {
        bytes.push(if byte == b'%' {
            address(value.split_off(..2).ok_or("a % needs two hex digits")?)? as u8
        } else {
            byte
        });
    }
    Ok(bytes)
}
