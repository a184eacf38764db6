//! Finds names in assembly text without an assembler.
//!
//! Macros are not expanded and conditions are not evaluated, so the answers are those for the text as it is written.

use super::{State, Symbol};

/// One statement, without its labels and the comments before it.
#[derive(Clone, Copy)]
pub struct Statement<'a> {
    pub text: &'a [u8],
    labels: &'a [u8],
}

fn is_in_name(byte: u8) -> bool {
    byte.is_ascii_alphanumeric() || b"_.$".contains(&byte) || byte >= 0x80
}

/// Every word that could be a symbol's name. Mnemonics and registers are among them.
pub fn identifiers(text: &[u8]) -> impl Iterator<Item = &[u8]> {
    let words = text.split(|&byte| !is_in_name(byte));
    // A leading `$` marks an immediate in AT&T syntax, and is doubled in inline assembly.
    words.map(|word| &word[word.iter().take_while(|&&byte| byte == b'$').count()..]).filter(|word| !word.is_empty())
}

/// The statements that are not empty.
pub fn statements(mut text: &[u8]) -> Vec<Statement<'_>> {
    let mut found = Vec::new();
    while !text.is_empty() {
        text = skip_comments(text);
        let (line, rest) = text.split_at(statement_length(text));
        text = rest.get(1..).unwrap_or_default();
        let mut labels_end = 0;
        while let Some(length) = label_length(&line[labels_end..]) {
            labels_end += length;
        }
        let (labels, code) = line.split_at(labels_end);
        if !line.is_empty() {
            found.push(Statement { text: code.trim_ascii(), labels });
        }
    }
    found
}

fn skip_comments(mut text: &[u8]) -> &[u8] {
    loop {
        text = text.trim_ascii_start();
        let ending: &[u8] = match text {
            [b'/', b'*', ..] => b"*/",
            [b'#', ..] | [b'/', b'/', ..] => b"\n",
            _ => return text,
        };
        let position = text.windows(ending.len()).position(|window| window == ending);
        text = position.map_or(&[], |position| &text[position + ending.len()..]);
    }
}

fn statement_length(text: &[u8]) -> usize {
    let mut is_quoted = false;
    let mut is_escaped = false;
    let mut comment_end = 0;
    for (position, &byte) in text.iter().enumerate() {
        if position >= comment_end && !is_quoted && text[position..].starts_with(b"/*") {
            let length = text[position + 2..].windows(2).position(|pair| pair == b"*/");
            comment_end = length.map_or(text.len(), |length| position + length + 4);
        }
        if position < comment_end {
            continue;
        }
        if byte == b'\n' || byte == b';' && !is_quoted {
            return position;
        }
        is_quoted ^= byte == b'"' && !is_escaped;
        is_escaped = byte == b'\\' && !is_escaped;
    }
    text.len()
}

/// The length of a leading `name:`, with the blanks round it.
fn label_length(text: &[u8]) -> Option<usize> {
    let start = text.trim_ascii_start();
    // Inline assembly may offer a text for each dialect.
    let start = start.strip_prefix(b"$(").unwrap_or(start);
    let length = match start {
        [b'"', name @ ..] => name.iter().position(|&byte| byte == b'"')? + 2,
        _ => start.iter().take_while(|&&byte| is_in_name(byte)).count(),
    };
    let after = &start[length..];
    let rest = after.trim_ascii_start().strip_prefix(b":")?;
    (length > 0).then_some(text.len() - rest.len())
}

impl<'a> Statement<'a> {
    /// The directive or mnemonic.
    pub fn operation(self) -> &'a [u8] {
        identifiers(self.text).next().unwrap_or_default()
    }

    pub fn first_operand(self) -> Option<&'a [u8]> {
        identifiers(self.text).nth(1)
    }

    /// The symbols that it defines. A numbered label is none, and nor is a name with `%=` in it, as LLVM spells that
    /// in inline assembly: each copy of the text gets its own.
    pub fn definitions(self) -> impl Iterator<Item = &'a [u8]> {
        let labels = identifiers(self.labels).filter(|label| !label[0].is_ascii_digit());
        let reserved = self.first_operand().filter(|_| matches!(self.operation(), b".comm" | b".lcomm"));
        labels.chain(self.assigned_name().or(reserved).filter(|name| !name.ends_with(b"$")))
    }

    /// The symbol that it gives the value of an expression.
    pub fn assigned_name(self) -> Option<&'a [u8]> {
        let operation = self.operation();
        let after = self.text.strip_prefix(operation).unwrap_or_default().trim_ascii_start();
        match operation {
            b".set" | b".equ" | b".equiv" | b".eqv" | b".weakref" => self.first_operand(),
            b"." => None,
            _ => after.starts_with(b"=").then_some(operation),
        }
    }

    /// Whether a `.symver` line makes a default version, which only a definition can have.
    pub fn sets_default_version(self) -> bool {
        self.text.iter().filter(|&&byte| byte == b'@').count() == 2
    }

    /// The name that a `.symver` line gives a version.
    pub fn versioned_name(self) -> Option<&'a [u8]> {
        self.first_operand().filter(|_| self.operation() == b".symver" && self.labels.is_empty())
    }
}

/// The symbols that `.globl` and `.weak` declare. This serves files without LLVM's own table, and cannot see
/// what macros define or what is only used.
pub(super) fn symbols<'data>(text: &[u8]) -> Vec<Symbol<'data>> {
    let mut declared = Vec::new();
    let mut defined = rustc_hash::FxHashSet::default();
    for statement in statements(text) {
        defined.extend(statement.definitions());
        if let directive @ (b".globl" | b".global" | b".weak") = statement.operation() {
            declared.extend(identifiers(statement.text).skip(1).map(|name| (name, directive == b".weak")));
        }
    }
    let state = |name| if defined.contains(name) { State::Defined } else { State::Undefined };
    declared.into_iter().map(|(name, weak)| Symbol::of_assembly(name.to_vec().into(), state(name), weak)).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    fn definitions(text: &str) -> Vec<&str> {
        let names = statements(text.as_bytes()).into_iter().flat_map(Statement::definitions);
        names.map(|name| str::from_utf8(name).unwrap()).collect()
    }

    #[test]
    fn declared_names_are_defined_by_labels_and_assignments() {
        let found = symbols(b".globl a, b\n a: ret; .weak c\nlocal:\n.set c, a\n");
        let found: Vec<_> = found.iter().map(|symbol| (&*symbol.name, symbol.state, symbol.weak)).collect();
        assert_eq!(
            found,
            [(&b"a"[..], State::Defined, false), (b"b", State::Undefined, false), (b"c", State::Defined, true)]
        );
    }

    #[test]
    fn definitions_are_found_after_comments_and_other_labels() {
        let text = "/* x: */ a: .Lb : nop; c = 3\n# y:\n\"d\": .lcomm e, 4 /* ;\nz: */\n$(f: nop$|f: nop$)";
        assert_eq!(definitions(text), ["a", ".Lb", "c", "d", "e", "f"]);
    }

    #[test]
    fn what_each_copy_has_its_own_of_is_no_definition() {
        let text = "1: dec $0\n.Lx${:uid}: .set y${:uid}, 1; mov %fs:0, %rax; .ascii \"\\\"; z:\"; . = . + 4";
        assert_eq!(definitions(text), [""; 0]);
    }
}
