//! Reads a mangled name into a tree. Methods are named after the productions of the ABI's grammar.

mod expressions;
mod names;
mod types;

use super::tree::Part::{Number, Plain, Text};
use super::tree::{Id, Node, Part, Signature, Tree};

const MAX_DEPTH: usize = 256;
/// Some productions are tried twice, which nested ones could otherwise turn into exponential time.
const MAX_STEPS: usize = 1 << 18;

#[derive(Default)]
struct Parser<'a> {
    rest: &'a str,
    tree: Tree<'a>,
    substitutions: Vec<Id>,
    /// The identifier that a constructor or destructor takes as its name.
    class_name: Option<Id>,
    in_conversion: bool,
    /// Before GCC 11, the scope of a dependent name was mangled as a type.
    has_old_scopes: bool,
    depth: usize,
    steps: usize,
}

/// `name` is what follows `_Z`.
pub fn parse(name: &str) -> Option<(Tree<'_>, Id)> {
    [false, true].into_iter().find_map(|has_old_scopes| {
        let mut parser = Parser { rest: name, has_old_scopes, ..Parser::default() };
        let root = parser.mangled_name()?;
        Some((parser.tree, root))
    })
}

impl<'a> Parser<'a> {
    fn mangled_name(&mut self) -> Option<Id> {
        let mut root = self.encoding()?;
        while !self.rest.is_empty() {
            let suffix = self.clone_suffix()?;
            root = self.sequence([Plain(root), Text(" [clone "), Text(suffix), Text("]")]);
        }
        Some(root)
    }

    /// `.cold` or `.isra.0`
    fn clone_suffix(&mut self) -> Option<&'a str> {
        let start = self.rest;
        self.expect(".")?;
        if self.take_while(|byte| byte.is_ascii_lowercase() || byte.is_ascii_digit() || byte == b'_').is_empty() {
            return None;
        }
        while matches!(self.rest.as_bytes(), [b'.', b'0'..=b'9', ..]) {
            self.expect(".")?;
            self.take_while(|byte| byte.is_ascii_digit());
        }
        Some(&start[..start.len() - self.rest.len()])
    }

    fn encoding(&mut self) -> Option<Id> {
        self.nested(|parser| match parser.peek() {
            b'G' | b'T' => parser.special_name(),
            _ => parser.function_or_data(),
        })
    }

    fn function_or_data(&mut self) -> Option<Id> {
        let (name, qualifiers) = self.name()?;
        if matches!(self.peek(), 0 | b'E' | b'.') {
            return Some(self.with_qualifiers(name, qualifiers));
        }
        let result = if self.has_result_type(name) { Some(self.parse_type()?) } else { None };
        let parameters = self.parameters()?;
        self.skip_constraint()?;
        let signature = self.add(Node::Function(Signature { result, parameters, qualifiers }));
        Some(self.add(Node::Encoding(name, signature)))
    }

    /// Only templates have their result in their name, and of those not the ones that declare none.
    fn has_result_type(&self, name: Id) -> bool {
        let Node::Template(mut last, _) = self.tree[self.entity(name)] else { return false };
        while let Node::Nested(_, inner) | Node::Local(_, inner) = self.tree[last] {
            last = inner;
        }
        !matches!(self.tree[last], Node::Constructor(_) | Node::Destructor(_) | Node::Conversion(_))
    }

    /// A name without the function that it is local to.
    fn entity(&self, mut name: Id) -> Id {
        while let Node::Local(_, inner) = self.tree[name] {
            name = inner;
        }
        name
    }

    /// The result of a function that is only the scope of something else would read as that of the whole.
    fn drop_result_type(&mut self, encoding: Id) {
        if let Node::Encoding(_, signature) = self.tree[encoding]
            && let Node::Function(signature) = &mut self.tree[signature]
        {
            signature.result = None;
        }
    }

    fn inner_encoding(&mut self) -> Option<Id> {
        let encoding = self.encoding()?;
        if matches!(self.tree[encoding], Node::Encoding(name, _) if self.entity(name) != name) {
            self.drop_result_type(encoding);
        }
        Some(encoding)
    }

    fn special_name(&mut self) -> Option<Id> {
        let (title, subject) = match self.take_bytes(2)? {
            "TV" => ("vtable for ", self.parse_type()?),
            "TT" => ("VTT for ", self.parse_type()?),
            "TI" => ("typeinfo for ", self.parse_type()?),
            "TS" => ("typeinfo name for ", self.parse_type()?),
            "TF" => ("typeinfo fn for ", self.parse_type()?),
            "TH" => ("TLS init function for ", self.plain_name()?),
            "TW" => ("TLS wrapper function for ", self.plain_name()?),
            "TA" => ("template parameter object for ", self.template_argument()?),
            "GV" => ("guard variable for ", self.plain_name()?),
            "GI" => ("initializer for module ", self.module_name(None)??),
            "GA" => ("hidden alias for ", self.inner_encoding()?),
            "GT" => match self.take_bytes(1)? {
                "n" => ("non-transaction clone for ", self.inner_encoding()?),
                _ => ("transaction clone for ", self.inner_encoding()?),
            },
            "Th" => {
                self.skip_offsets(1)?;
                ("non-virtual thunk to ", self.inner_encoding()?)
            }
            "Tv" => {
                self.skip_offsets(2)?;
                ("virtual thunk to ", self.inner_encoding()?)
            }
            "Tc" => {
                self.skip_call_offset()?;
                self.skip_call_offset()?;
                ("covariant return thunk to ", self.inner_encoding()?)
            }
            "TC" => {
                let derived = self.parse_type()?;
                self.skip_offsets(1)?;
                let base = self.parse_type()?;
                ("construction vtable for ", self.sequence([Plain(base), Text("-in-"), Plain(derived)]))
            }
            "GR" => {
                let name = self.plain_name()?;
                let number = if self.rest.is_empty() { 0 } else { self.sequence_id()? };
                ("reference temporary #", self.sequence([Number(number), Text(" for "), Plain(name)]))
            }
            _ => return None,
        };
        Some(self.sequence([Text(title), Plain(subject)]))
    }

    fn skip_call_offset(&mut self) -> Option<()> {
        match self.take_bytes(1)? {
            "h" => self.skip_offsets(1),
            "v" => self.skip_offsets(2),
            _ => None,
        }
    }

    fn skip_offsets(&mut self, count: usize) -> Option<()> {
        for _ in 0..count {
            self.take("n");
            self.number()?;
            self.expect("_")?;
        }
        Some(())
    }

    /// A `requires` clause tells overloads apart, but is not shown.
    fn skip_constraint(&mut self) -> Option<()> {
        if self.take("Q") {
            self.expression()?;
        }
        Some(())
    }

    fn nested<T>(&mut self, production: impl FnOnce(&mut Self) -> Option<T>) -> Option<T> {
        self.steps += 1;
        if self.depth == MAX_DEPTH || self.steps > MAX_STEPS {
            return None;
        }
        self.depth += 1;
        let result = production(self);
        self.depth -= 1;
        result
    }

    /// Reads items up to a closing mark, and the mark.
    fn list(&mut self, end: &str, item: fn(&mut Self) -> Option<Id>) -> Option<Vec<Id>> {
        let mut items = Vec::new();
        while !self.take(end) {
            items.push(item(self)?);
        }
        Some(items)
    }

    fn add(&mut self, node: Node<'a>) -> Id {
        self.tree.push(node);
        self.tree.len() - 1
    }

    fn text(&mut self, text: &'a str) -> Id {
        self.add(Node::Identifier(text))
    }

    fn sequence(&mut self, parts: impl Into<Vec<Part<'a>>>) -> Id {
        self.add(Node::Sequence(parts.into()))
    }

    /// Makes a node available to later substitutions.
    fn remember(&mut self, id: Id) -> Id {
        self.substitutions.push(id);
        id
    }

    /// Zero at the end.
    fn peek(&self) -> u8 {
        self.rest.bytes().next().unwrap_or(0)
    }

    fn take(&mut self, prefix: &str) -> bool {
        self.expect(prefix).is_some()
    }

    fn expect(&mut self, prefix: &str) -> Option<()> {
        self.rest = self.rest.strip_prefix(prefix)?;
        Some(())
    }

    fn take_bytes(&mut self, count: usize) -> Option<&'a str> {
        let (taken, rest) = self.rest.split_at_checked(count)?;
        self.rest = rest;
        Some(taken)
    }

    fn take_while(&mut self, is_wanted: fn(u8) -> bool) -> &'a str {
        let count = self.rest.bytes().take_while(|&byte| is_wanted(byte)).count();
        self.take_bytes(count).unwrap_or_default()
    }

    fn number(&mut self) -> Option<usize> {
        self.take_while(|byte| byte.is_ascii_digit()).parse::<u32>().ok().map(|number| number as usize)
    }

    /// `_` is 0, `0_` is 1, and so on.
    fn ordinal(&mut self) -> Option<usize> {
        let number = if self.peek() == b'_' { 0 } else { self.number()? + 1 };
        self.expect("_").map(|()| number)
    }

    /// The same in base 36.
    fn sequence_id(&mut self) -> Option<usize> {
        let number = match self.take_while(|byte| byte.is_ascii_digit() || byte.is_ascii_uppercase()) {
            "" => 0,
            digits => u32::from_str_radix(digits, 36).ok()? as usize + 1,
        };
        self.expect("_").map(|()| number)
    }
}
