//! Finds names in assembly text without an assembler.

use super::{State, Symbol};

/// Every word that could be a symbol's name. Mnemonics and registers are among them.
pub fn identifiers(text: &[u8]) -> impl Iterator<Item = &[u8]> {
    let words = text.split(|&byte| !(byte.is_ascii_alphanumeric() || b"_.$".contains(&byte) || byte >= 0x80));
    // A leading `$` marks an immediate in AT&T syntax, and is doubled in inline assembly.
    words.map(|word| &word[word.iter().take_while(|&&byte| byte == b'$').count()..]).filter(|word| !word.is_empty())
}

/// The symbols that `.globl` and `.weak` declare. This serves files without LLVM's own table, and cannot see
/// what macros define or what is only used.
pub(super) fn symbols<'data>(text: &[u8]) -> Vec<Symbol<'data>> {
    let mut declared = Vec::new();
    let mut defined = Vec::new();
    for statement in text.split(|byte| b"\n;".contains(byte)) {
        let mut words = identifiers(statement);
        match words.next() {
            Some(directive @ (b".globl" | b".global" | b".weak")) => {
                declared.extend(words.map(|name| (name, directive == b".weak")));
            }
            Some(b".set" | b".equ" | b".equiv") => defined.extend(words.next()),
            Some(name) => {
                let rest = statement.trim_ascii_start().strip_prefix(name).unwrap_or_default();
                if matches!(rest.trim_ascii_start().first(), Some(b':' | b'=')) {
                    defined.push(name);
                }
            }
            None => {}
        }
    }
    let state = |name| if defined.contains(&name) { State::Defined } else { State::Undefined };
    declared.into_iter().map(|(name, weak)| Symbol::of_assembly(name.to_vec().into(), state(name), weak)).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn declared_names_are_defined_by_labels_and_assignments() {
        let found = symbols(b".globl a, b\n a: ret; .weak c\nlocal:\n.set c, a\n");
        let found: Vec<_> = found.iter().map(|symbol| (&*symbol.name, symbol.state, symbol.weak)).collect();
        let (a, b, c) = (&b"a"[..], &b"b"[..], &b"c"[..]);
        assert_eq!(found, [(a, State::Defined, false), (b, State::Undefined, false), (c, State::Defined, true)]);
    }
}
