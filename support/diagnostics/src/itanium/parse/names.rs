//! Names, with their scopes and template arguments, and the substitutions that abbreviate them.

use super::Parser;
use crate::itanium::operators;
use crate::itanium::tree::Part::{List, Plain, Text};
use crate::itanium::tree::{Id, Node, Part};

/// The code, the usual spelling, the spelling before a constructor or destructor, and the name of that.
const ABBREVIATIONS: [(&str, &str, &str, &str); 6] = [
    ("a", "std::allocator", "std::allocator", "allocator"),
    ("b", "std::basic_string", "std::basic_string", "basic_string"),
    ("s", "std::string", "std::basic_string<char, std::char_traits<char>, std::allocator<char> >", "basic_string"),
    ("i", "std::istream", "std::basic_istream<char, std::char_traits<char> >", "basic_istream"),
    ("o", "std::ostream", "std::basic_ostream<char, std::char_traits<char> >", "basic_ostream"),
    ("d", "std::iostream", "std::basic_iostream<char, std::char_traits<char> >", "basic_iostream"),
];

impl Parser<'_> {
    /// A name, and the qualifiers of `this` if it is that of a member function.
    pub(super) fn name(&mut self) -> Option<(Id, Vec<Id>)> {
        self.nested(|parser| match parser.peek() {
            b'N' => parser.nested_name(),
            b'Z' => parser.local_name(),
            _ => Some((parser.unscoped_name()?, Vec::new())),
        })
    }

    pub(super) fn plain_name(&mut self) -> Option<Id> {
        let (name, qualifiers) = self.name()?;
        Some(self.with_qualifiers(name, qualifiers))
    }

    pub(super) fn with_qualifiers(&mut self, name: Id, qualifiers: Vec<Id>) -> Id {
        if qualifiers.is_empty() {
            return name;
        }
        self.sequence(std::iter::once(name).chain(qualifiers).map(Plain).collect::<Vec<_>>())
    }

    fn unscoped_name(&mut self) -> Option<Id> {
        let scope = if self.take("St") { Some(self.text("std")) } else { None };
        let mut module = None;
        if self.peek() == b'S' {
            let earlier = self.substitution(false)?;
            if !matches!(self.tree[earlier], Node::Module(_)) {
                return self.with_arguments(earlier);
            }
            module = Some(earlier);
        }
        let name = self.unqualified_name(scope, module)?;
        if self.peek() == b'I' {
            self.remember(name);
        }
        self.with_arguments(name)
    }

    fn nested_name(&mut self) -> Option<(Id, Vec<Id>)> {
        self.expect("N")?;
        // It marks an explicit `this` parameter.
        self.take("H");
        let mut qualifiers = self.function_qualifiers()?;
        qualifiers.extend(self.reference_qualifier());
        Some((self.prefix(true)?, qualifiers))
    }

    /// The components up to an `E`, and the `E`.
    pub(super) fn prefix(&mut self, is_substitutable: bool) -> Option<Id> {
        let mut scope = None;
        let mut module = None;
        loop {
            let name = match self.rest.as_bytes() {
                [b'D', b't' | b'T', ..] if scope.is_none() => self.parse_type()?,
                [b'T', ..] if scope.is_none() => self.template_parameter()?,
                [b'I', ..] => self.with_arguments(scope?)?,
                // It marks the variable whose initializer holds a lambda.
                [b'M', ..] => {
                    self.expect("M")?;
                    continue;
                }
                [b'S', ..] => {
                    let earlier = self.substitution(true)?;
                    match self.tree[earlier] {
                        Node::Module(_) => module = Some(earlier),
                        _ if scope.is_none() => scope = Some(earlier),
                        _ => return None,
                    }
                    continue;
                }
                _ => self.unqualified_name(scope, module.take())?,
            };
            if self.take("E") {
                return Some(name);
            }
            if is_substitutable {
                self.remember(name);
            }
            scope = Some(name);
        }
    }

    fn local_name(&mut self) -> Option<(Id, Vec<Id>)> {
        self.expect("Z")?;
        let mut scope = self.encoding()?;
        self.drop_result_type(scope);
        self.expect("E")?;
        if self.take("d") {
            let number = self.ordinal()? + 1;
            let argument = self.add(Node::Numbered("default arg", number));
            scope = self.add(Node::Local(scope, argument));
        }
        let (entity, qualifiers) =
            if self.take("s") { (self.text("string literal"), Vec::new()) } else { self.name()? };
        if !matches!(self.tree[entity], Node::Lambda { .. } | Node::Numbered(..)) {
            self.skip_discriminator();
        }
        Some((self.add(Node::Local(scope, entity)), qualifiers))
    }

    fn skip_discriminator(&mut self) {
        if self.take("_") {
            let is_long = self.take("_");
            if self.number().is_some_and(|number| is_long && number >= 10) {
                self.take("_");
            }
        }
    }

    pub(super) fn unqualified_name(&mut self, scope: Option<Id>, module: Option<Id>) -> Option<Id> {
        let module = self.module_name(module)?;
        // It marks a friend that is defined in its class.
        self.take("F");
        let mut name = match self.peek() {
            b'0'..=b'9' => self.source_name()?,
            b'a'..=b'z' => self.operator_name()?,
            _ => self.marked_name()?,
        };
        if let Some(module) = module {
            name = self.sequence([Plain(name), Text("@"), Plain(module)]);
        }
        let name = self.with_tags(name)?;
        let Some(scope) = scope else { return Some(name) };
        Some(self.add(Node::Nested(scope, name)))
    }

    /// The unqualified names that start with a capital letter.
    fn marked_name(&mut self) -> Option<Id> {
        if self.take("L") {
            let name = self.source_name()?;
            self.skip_discriminator();
            return Some(name);
        }
        let node = match self.take_bytes(2)?.as_bytes() {
            b"DC" => Node::Sequence(vec![Text("["), List(self.list("E", Self::source_name)?), Text("]")]),
            [b'C', b'1'..=b'5'] => Node::Constructor(self.class_name?),
            [b'D', b'0'..=b'5'] => Node::Destructor(self.class_name?),
            // An inherited constructor goes by the name of the base.
            b"CI" => {
                self.take_bytes(1)?;
                self.parse_type()?;
                Node::Constructor(self.class_name?)
            }
            b"Ut" => Node::Numbered("unnamed type", self.ordinal()? + 1),
            b"Ul" => {
                let mut head = Vec::new();
                while self.is_at_declaration() {
                    head.push(self.declaration()?);
                }
                self.skip_constraint()?;
                let parameters = self.parameters()?;
                self.skip_constraint()?;
                self.expect("E")?;
                Node::Lambda { head, parameters, number: self.ordinal()? + 1 }
            }
            _ => return None,
        };
        Some(self.add(node))
    }

    pub(super) fn source_name(&mut self) -> Option<Id> {
        let length = self.number().filter(|&length| length > 0)?;
        let text = self.take_bytes(length)?;
        let is_anonymous = matches!(text.as_bytes().strip_prefix(b"_GLOBAL_"), Some([b'_' | b'.' | b'$', b'N', ..]));
        self.class_name = Some(self.text(if is_anonymous { "(anonymous namespace)" } else { text }));
        self.class_name
    }

    fn operator_name(&mut self) -> Option<Id> {
        self.take("on");
        let node = match self.take_bytes(2)? {
            "cv" => {
                let outer = std::mem::replace(&mut self.in_conversion, true);
                let target = self.parse_type();
                self.in_conversion = outer;
                Node::Conversion(target?)
            }
            "li" => Node::Sequence(vec![Text("operator\"\" "), Plain(self.source_name()?)]),
            code if matches!(code.as_bytes(), [b'v', b'0'..=b'9']) => {
                Node::Sequence(vec![Text("operator "), Plain(self.source_name()?)])
            }
            code => Node::OperatorName(operators::find(code)?),
        };
        Some(self.add(node))
    }

    /// Extends the name of a C++20 module by the components that follow, if any do.
    pub(super) fn module_name(&mut self, mut module: Option<Id>) -> Option<Option<Id>> {
        while self.take("W") {
            let separator = if self.take("P") { ":" } else { "." };
            let mut name = self.source_name()?;
            if let Some(parent) = module {
                name = self.sequence([Plain(parent), Text(separator), Plain(name)]);
            }
            let longer = self.add(Node::Module(name));
            module = Some(self.remember(longer));
        }
        Some(module)
    }

    fn with_tags(&mut self, mut name: Id) -> Option<Id> {
        let class_name = self.class_name;
        while self.take("B") {
            let tag = self.source_name()?;
            name = self.sequence([Plain(name), Text("[abi:"), Plain(tag), Text("]")]);
        }
        self.class_name = class_name;
        Some(name)
    }

    pub(super) fn substitution(&mut self, is_scope: bool) -> Option<Id> {
        self.expect("S")?;
        if !self.peek().is_ascii_lowercase() {
            let index = self.sequence_id()?;
            return self.substitutions.get(index).copied();
        }
        if self.take("t") {
            return Some(self.text("std"));
        }
        let code = self.take_bytes(1)?;
        let &(_, short, long, class_name) = ABBREVIATIONS.iter().find(|it| it.0 == code)?;
        self.class_name = Some(self.text(class_name));
        let name = self.text(if is_scope && matches!(self.peek(), b'C' | b'D') { long } else { short });
        let tagged = self.with_tags(name)?;
        Some(if tagged == name { name } else { self.remember(tagged) })
    }

    /// The name with its template arguments, if any follow.
    pub(super) fn with_arguments(&mut self, name: Id) -> Option<Id> {
        if !self.take("I") {
            return Some(name);
        }
        let arguments = self.template_arguments()?;
        Some(self.add(Node::Template(name, arguments)))
    }

    /// Up to an `E`, and the `E`.
    pub(super) fn template_arguments(&mut self) -> Option<Vec<Id>> {
        let class_name = self.class_name;
        let mut arguments = Vec::new();
        while !self.take("E") {
            arguments.push(self.template_argument()?);
            self.skip_constraint()?;
        }
        self.class_name = class_name;
        Some(arguments)
    }

    pub(super) fn template_argument(&mut self) -> Option<Id> {
        self.nested(|parser| {
            // Clang says what kind of parameter takes the argument, where overloads could differ in that alone.
            if parser.is_at_declaration() {
                parser.declaration()?;
            }
            if parser.take("X") {
                let value = parser.expression()?;
                parser.expect("E").map(|()| value)
            } else if parser.take("J") || parser.take("I") {
                let members = parser.template_arguments()?;
                Some(parser.add(Node::Pack(members)))
            } else if parser.peek() == b'L' {
                parser.literal()
            } else {
                parser.parse_type()
            }
        })
    }

    fn is_at_declaration(&self) -> bool {
        matches!(self.rest.as_bytes(), [b'T', b'y' | b'k' | b'n' | b't' | b'p', ..])
    }

    /// The declaration of a template parameter.
    fn declaration(&mut self) -> Option<Id> {
        self.nested(|parser| {
            let (parts, stem): (Vec<Part<'_>>, _) = match parser.take_bytes(2)? {
                "Ty" => (vec![Text("typename")], "$T"),
                "Tk" => (vec![Plain(parser.plain_name()?)], "$T"),
                "Tn" => (vec![Plain(parser.parse_type()?)], "$N"),
                "Tt" => (vec![Text("template<"), List(parser.list("E", Self::declaration)?), Text("> class")], "$TT"),
                "Tp" => {
                    let member = parser.declaration()?;
                    let Node::Declaration(kind, stem) = parser.tree[member] else { return None };
                    (vec![Plain(kind), Text("...")], stem)
                }
                _ => return None,
            };
            let kind = parser.sequence(parts);
            Some(parser.add(Node::Declaration(kind, stem)))
        })
    }
}
