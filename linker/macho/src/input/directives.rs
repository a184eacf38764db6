//! Symbols that start with `$ld$` are not exports. They tell what a dylib was like on older systems.

use super::interface::{Export, Interface};
use crate::target::Version;
use rustc_hash::FxHashSet;

/// Makes the interface what it is on the oldest system that the output is for. Returns the other dylibs in which
/// some of its symbols lay then.
pub fn apply(interface: &mut Interface, oldest: Version) -> Vec<Interface> {
    let directives: Vec<_> = interface.exports.extract_if(.., |(name, _)| name.starts_with(b"$ld$")).collect();
    let mut hidden = FxHashSet::default();
    let mut optional = FxHashSet::default();
    let mut former: Vec<Interface> = Vec::new();
    for directive in directives.iter().filter_map(|(name, _)| str::from_utf8(&name[4..]).ok()) {
        let Some((action, rest)) = directive.split_once('$') else { continue };
        if action == "previous" {
            let Some((path, version, symbol)) = previous(rest, oldest) else { continue };
            let owner = if symbol.is_empty() {
                &mut *interface
            } else {
                hidden.insert(symbol.as_bytes());
                let known = former.iter().position(|known| known.install_name == path.as_bytes());
                let index = known.unwrap_or_else(|| {
                    let Interface { current_version, compatibility_version, .. } = *interface;
                    former.push(Interface { current_version, compatibility_version, ..Interface::default() });
                    former.len() - 1
                });
                former[index].exports.push((symbol.into(), Export::default()));
                &mut former[index]
            };
            owner.install_name = path.into();
            if let Some(version) = version {
                owner.current_version = version;
                owner.compatibility_version = version;
            }
            continue;
        }
        let Some((system, subject)) = rest.strip_prefix("os").and_then(|rest| rest.split_once('$')) else { continue };
        if Version::parse(system) != Some(Version(oldest.0 & !0xFF)) {
            continue;
        }
        match action {
            "hide" => hidden.extend([subject.as_bytes()]),
            "weak" => optional.extend([subject.as_bytes()]),
            "add" => interface.exports.push((subject.into(), Export::default())),
            "install_name" => interface.install_name = subject.into(),
            "compatibility_version" => {
                interface.compatibility_version = Version::parse(subject).unwrap_or(interface.compatibility_version);
            }
            _ => {}
        }
    }
    interface.exports.retain_mut(|(name, export)| {
        export.may_be_missing |= optional.contains(name.as_slice());
        !hidden.contains(name.as_slice())
    });
    former
}

/// Reads `PATH$VERSION$PLATFORM$FROM$UNTIL$SYMBOL$`, if it applies. The version and the symbol may be empty.
fn previous(text: &str, oldest: Version) -> Option<(&str, Option<Version>, &str)> {
    let fields: Vec<&str> = text.strip_suffix('$')?.splitn(6, '$').collect();
    let &[path, version, "1", from, until, symbol] = fields.as_slice() else { return None };
    (Version::parse(from)?..Version::parse(until)?).contains(&oldest).then_some((path, Version::parse(version), symbol))
}
