//! Reads text stubs (`.tbd`), which stand for dylibs in an SDK: version 4 is YAML and version 5 is JSON.
//!
//! One file may describe a library and those that it re-exports. Targets that we do not know are passed over.

use super::error::{FileError, FileResult};
use super::interface::{Export, Interface};
use super::object::is_mach_o;
use crate::target::{Cpu, Version};
use ingot_bitcode::symtab::is_bitcode;
use ingot_linker_common::{ParseError, ParseResult};
use serde_json::Value;
use yaml_rust2::parser::{Event, Parser};

const PLAIN: Export = Export { is_weak: false, is_thread_local: false, may_be_missing: false };
const WEAK: Export = Export { is_weak: true, ..PLAIN };
const THREAD_LOCAL: Export = Export { is_thread_local: true, ..PLAIN };

/// Each list of names: its key in version 4 and in version 5, the prefixes of its symbols, and their kind.
const LISTS: [(&str, &str, &[&str], Export); 6] = [
    ("symbols", "global", &[""], PLAIN),
    ("weak-symbols", "weak", &[""], WEAK),
    ("thread-local-symbols", "thread_local", &[""], THREAD_LOCAL),
    ("objc-classes", "objc_class", &["_OBJC_CLASS_$_", "_OBJC_METACLASS_$_"], PLAIN),
    ("objc-eh-types", "objc_eh_type", &["_OBJC_EHTYPE_$_"], PLAIN),
    ("objc-ivars", "objc_ivar", &["_OBJC_IVAR_$_"], PLAIN),
];
/// No stub nests a quarter as deep.
const MAX_DEPTH: usize = 32;

/// The text of a file, if it is a stub.
pub fn text_of(bytes: &[u8]) -> Option<Vec<u8>> {
    if is_mach_o(bytes) || is_bitcode(bytes) {
        return None;
    }
    let text = ingot_files::text::decode(bytes);
    matches!(text.trim_ascii_start(), [b'-', b'-', b'-', ..] | [b'{', ..]).then_some(text)
}

/// The main library comes first.
pub fn parse(text: &[u8], cpu: Cpu) -> FileResult<Vec<Interface>> {
    let text = str::from_utf8(text).map_err(|_| "it is not UTF-8")?;
    let is_json = text.trim_start().starts_with('{');
    let documents = if is_json { json_documents(text)? } else { yaml_documents(text)? };
    let mut interfaces = Vec::new();
    for document in &documents {
        let targets: Vec<&str> = if is_json {
            items(&document["target_info"]).filter_map(|info| info["target"].as_str()).collect()
        } else {
            strings(&document["targets"]).collect()
        };
        // A plain arm64 program may use an arm64e dylib.
        let wanted = [format!("{}-macos", cpu.name()), format!("{}e-macos", cpu.name())];
        match wanted.iter().find(|wanted| targets.contains(&wanted.as_str())) {
            Some(target) if is_json => interfaces.push(version_5(document, target)?),
            Some(target) => interfaces.push(version_4(document, target)?),
            None if interfaces.is_empty() => return Err(FileError::Foreign(targets.join(" and "))),
            None => {}
        }
    }
    if interfaces.is_empty() { Err("it describes no library".into()) } else { Ok(interfaces) }
}

fn version_4(document: &Value, target: &str) -> ParseResult<Interface> {
    let mut interface =
        identity(&document["install-name"], &document["current-version"], &document["compatibility-version"])?;
    for group in for_target(&document["reexported-libraries"], target) {
        interface.reexports.extend(strings(&group["libraries"]).map(Vec::from));
    }
    for group in ["exports", "reexports", "re-exports"].into_iter().flat_map(|key| for_target(&document[key], target)) {
        for (key, _, prefixes, export) in LISTS {
            add_symbols(&mut interface, &group[key], prefixes, export);
        }
    }
    Ok(interface)
}

fn version_5(document: &Value, target: &str) -> ParseResult<Interface> {
    let first =
        |key: &str, field: &str| for_target(&document[key], target).next().map_or(&Value::Null, |it| &it[field]);
    let current = first("current_versions", "version");
    let compatibility = first("compatibility_versions", "version");
    let mut interface = identity(first("install_names", "name"), current, compatibility)?;
    let all = |key: &str, field: &'static str| {
        for_target(&document[key], target).flat_map(move |group| strings(&group[field])).map(Vec::from).collect()
    };
    interface.reexports = all("reexported_libraries", "names");
    interface.run_paths = all("rpaths", "paths");
    for group in
        ["exported_symbols", "reexported_symbols"].into_iter().flat_map(|key| for_target(&document[key], target))
    {
        for (_, key, prefixes, export) in LISTS {
            add_symbols(&mut interface, &group["data"][key], prefixes, export);
            add_symbols(&mut interface, &group["text"][key], prefixes, export);
        }
    }
    Ok(interface)
}

fn identity(name: &Value, current: &Value, compatibility: &Value) -> ParseResult<Interface> {
    let version = |value: &Value| match value.as_str() {
        Some(text) => Version::parse(text).ok_or_else(|| ParseError::Damaged(format!("`{text}` is not a version"))),
        None => Ok(Version::new(1, 0)),
    };
    Ok(Interface {
        install_name: name.as_str().ok_or("it has no install name")?.into(),
        current_version: version(current)?,
        compatibility_version: version(compatibility)?,
        ..Interface::default()
    })
}

fn add_symbols(interface: &mut Interface, names: &Value, prefixes: &[&str], export: Export) {
    for name in strings(names) {
        interface.exports.extend(prefixes.iter().map(|prefix| ([prefix, name].concat().into_bytes(), export)));
    }
}

fn items(list: &Value) -> impl Iterator<Item = &Value> {
    list.as_array().into_iter().flatten()
}

fn strings(list: &Value) -> impl Iterator<Item = &str> {
    items(list).filter_map(Value::as_str)
}

/// A group that names no targets is for all.
fn for_target<'a>(groups: &'a Value, target: &'a str) -> impl Iterator<Item = &'a Value> {
    items(groups).filter(move |group| group["targets"].is_null() || strings(&group["targets"]).any(|it| it == target))
}

fn other_version() -> ParseError {
    ParseError::Unsupported("only versions 4 and 5 of the text stub format are supported".into())
}

fn json_documents(text: &str) -> ParseResult<Vec<Value>> {
    let mut file: serde_json::Map<_, _> =
        serde_json::from_str(text).map_err(|why| ParseError::Damaged(why.to_string()))?;
    let mut take = |key: &str| file.remove(key).unwrap_or_default();
    if take("tapi_tbd_version") != 5 {
        return Err(other_version());
    }
    let others = if let Value::Array(others) = take("libraries") { others } else { Vec::new() };
    Ok(std::iter::once(take("main_library")).chain(others).collect())
}

/// Every scalar stays a string, since the version 1.10 is not the number 1.1.
fn yaml_documents(text: &str) -> ParseResult<Vec<Value>> {
    let mut parser = Parser::new_from_str(text);
    let (mut open, mut current): (Vec<Vec<Value>>, Vec<Value>) = Default::default();
    loop {
        match parser.next_token().map_err(|why| ParseError::Damaged(why.to_string()))?.0 {
            Event::StreamEnd => break,
            Event::Scalar(text, ..) => current.push(text.into()),
            Event::Alias(_) => return Err(ParseError::Unsupported("it has a YAML alias".into())),
            Event::SequenceStart(..) | Event::MappingStart(..) if open.len() == MAX_DEPTH => {
                return Err("it nests too deeply".into());
            }
            Event::SequenceStart(..) | Event::MappingStart(..) => open.push(std::mem::take(&mut current)),
            end @ (Event::SequenceEnd | Event::MappingEnd) => {
                let mut members = std::mem::replace(&mut current, open.pop().unwrap_or_default()).into_iter();
                let pair = || Some((members.next()?.as_str()?.to_owned(), members.next()?));
                let value = match end {
                    Event::MappingEnd => Value::Object(std::iter::from_fn(pair).collect()),
                    _ => Value::Array(members.collect()),
                };
                current.push(value);
            }
            _ => {}
        }
    }
    if current.iter().all(|document| document["tbd-version"] == "4") { Ok(current) } else { Err(other_version()) }
}
