//! The expressions in template arguments, array bounds and `decltype`.

use super::Parser;
use crate::itanium::operators::{self, Operator};
use crate::itanium::tree::Part::{List, Operand, Plain, Text};
use crate::itanium::tree::{Id, Node, Part};

impl<'a> Parser<'a> {
    pub(super) fn expression(&mut self) -> Option<Id> {
        let outer = std::mem::replace(&mut self.in_conversion, false);
        let expression = self.nested(|parser| match parser.rest.as_bytes() {
            [b'L', ..] => parser.literal(),
            [b'T', ..] => parser.template_parameter(),
            [b'0'..=b'9', ..] | [b'o', b'n', ..] => parser.simple_name(None),
            [b'f', b'p', ..] | [b'f', b'L', b'0'..=b'9', ..] => parser.function_parameter(),
            [b'u', b'0'..=b'9', ..] => parser.vendor_expression(),
            _ => parser.coded_expression(),
        });
        self.in_conversion = outer;
        expression
    }

    pub(super) fn literal(&mut self) -> Option<Id> {
        self.expect("L")?;
        if self.take("_Z") || self.take("Z") {
            let entity = self.inner_encoding()?;
            return self.expect("E").map(|()| entity);
        }
        let kind = self.parse_type()?;
        let is_negative = self.take("n");
        let digits = self.take_while(|byte| byte != b'E');
        self.expect("E")?;
        Some(if digits.is_empty() { kind } else { self.add(Node::Literal { kind, is_negative, digits }) })
    }

    fn simple_name(&mut self, scope: Option<Id>) -> Option<Id> {
        if self.take("dn") {
            let class = if self.peek().is_ascii_digit() { self.simple_name(None)? } else { self.parse_type()? };
            let name = self.add(Node::Destructor(class));
            let Some(scope) = scope else { return Some(name) };
            return Some(self.add(Node::Nested(scope, name)));
        }
        let name = self.unqualified_name(scope, None)?;
        self.with_arguments(name)
    }

    fn function_parameter(&mut self) -> Option<Id> {
        if self.take("fpT") {
            return Some(self.add(Node::FunctionParameter(0)));
        }
        self.expect("f")?;
        if self.take("L") {
            self.number()?;
        }
        self.expect("p")?;
        self.take_while(|byte| b"rVK".contains(&byte));
        let number = self.ordinal()? + 1;
        Some(self.add(Node::FunctionParameter(number)))
    }

    fn vendor_expression(&mut self) -> Option<Id> {
        self.expect("u")?;
        let name = self.source_name()?;
        let arguments = self.template_arguments()?;
        Some(self.sequence([Plain(name), Text("("), List(arguments), Text(")")]))
    }

    fn coded_expression(&mut self) -> Option<Id> {
        let node = match self.take_bytes(2)? {
            "sr" => {
                let is_name = self.peek().is_ascii_digit() && !self.has_old_scopes;
                let scope = if is_name { self.prefix(false)? } else { self.parse_type()? };
                return self.simple_name(Some(scope));
            }
            "sp" => Node::Expansion(self.expression()?),
            "sZ" => Node::PackSize(self.expression()?),
            "sP" => {
                let members = self.template_arguments()?;
                Node::PackSize(self.add(Node::Pack(members)))
            }
            "rq" => return self.requirements(),
            "rQ" => {
                self.list("_", Self::parse_type)?;
                return self.requirements();
            }
            "ad" => Node::AddressOf(self.expression()?),
            "il" => Node::Braced(None, self.list("E", Self::expression)?),
            "tl" => Node::Braced(Some(self.parse_type()?), self.list("E", Self::expression)?),
            "cv" => {
                let target = self.parse_type()?;
                let operand = if self.take("_") { self.arguments("E")? } else { self.expression()? };
                Node::Sequence(vec![Text("("), Plain(target), Text(")"), Operand(operand)])
            }
            code @ ("fl" | "fr" | "fL" | "fR") => Node::Fold(self.fold(code)?),
            code @ ("di" | "dx" | "dX") => Node::Sequence(self.designated_initializer(code)?),
            code => Node::Sequence(self.operation(operators::find(code)?)?),
        };
        Some(self.add(node))
    }

    fn arguments(&mut self, end: &str) -> Option<Id> {
        let arguments = self.list(end, Self::expression)?;
        Some(self.sequence([List(arguments)]))
    }

    fn operand(&mut self) -> Option<Part<'a>> {
        self.expression().map(Operand)
    }

    fn operation(&mut self, operator: &Operator) -> Option<Vec<Part<'a>>> {
        let text = Text(operator.text);
        Some(match (operator.code, operator.operands) {
            (_, 0) => vec![text],
            ("pp" | "mm", _) if !self.take("_") => vec![self.operand()?, text],
            ("gs", _) => vec![text, Plain(self.expression()?)],
            ("st", _) => vec![text, Text("("), Plain(self.parse_type()?), Text(")")],
            ("at", _) if self.peek() != b'T' => vec![text, Text("("), Plain(self.parse_type()?), Text(")")],
            (_, 1) => vec![text, self.operand()?],
            ("sc" | "dc" | "cc" | "rc", _) => {
                vec![text, Text("<"), Plain(self.parse_type()?), Text(">("), Plain(self.expression()?), Text(")")]
            }
            ("cl", _) => vec![Operand(self.callee()?), Operand(self.arguments("E")?)],
            ("ix", _) => vec![self.operand()?, Text("["), Plain(self.expression()?), Text("]")],
            ("dt" | "pt", _) => vec![self.operand()?, text, Operand(self.member()?)],
            // A bare `>` would close the template arguments.
            ("gt", _) => vec![Text("("), self.operand()?, text, self.operand()?, Text(")")],
            (_, 2) => vec![self.operand()?, text, self.operand()?],
            ("qu", _) => vec![self.operand()?, text, self.operand()?, Text(" : "), self.operand()?],
            _ => self.new_expression()?,
        })
    }

    /// The arguments take the place of the types of its parameters.
    fn callee(&mut self) -> Option<Id> {
        let callee = self.expression()?;
        let Node::Encoding(name, signature) = self.tree[callee] else { return Some(callee) };
        let Node::Function(signature) = &self.tree[signature] else { return None };
        Some(self.with_qualifiers(name, signature.qualifiers.clone()))
    }

    fn member(&mut self) -> Option<Id> {
        match self.rest.as_bytes() {
            [b'g', b's', ..] | [b's', b'r', ..] | [b'L', b'_', ..] => self.expression(),
            _ => self.simple_name(None),
        }
    }

    fn new_expression(&mut self) -> Option<Vec<Part<'a>>> {
        let mut parts = vec![Text("new ")];
        if !self.take("_") {
            parts.extend([Operand(self.arguments("_")?), Text(" ")]);
        }
        parts.push(Plain(self.parse_type()?));
        if self.take("pi") {
            parts.push(Operand(self.arguments("E")?));
        } else if !self.take("E") {
            parts.push(self.operand()?);
        }
        Some(parts)
    }

    /// The body of a `requires` expression, which is not shown.
    fn requirements(&mut self) -> Option<Id> {
        while !self.take("E") {
            match self.take_bytes(1)? {
                "T" => self.parse_type()?,
                "X" | "Q" => self.expression()?,
                _ => return None,
            };
            // `noexcept`, and the concept of the result.
            self.take("N");
            if self.take("R") {
                self.plain_name()?;
            }
        }
        Some(self.text("requires {...}"))
    }

    fn fold(&mut self, code: &str) -> Option<Id> {
        let text = operators::find(self.take_bytes(2)?)?.text;
        let first = self.operand()?;
        let parts = match code {
            "fl" => vec![Text("(..."), Text(text), first, Text(")")],
            "fr" => vec![Text("("), first, Text(text), Text("...)")],
            _ => vec![Text("("), first, Text(text), Text("..."), Text(text), self.operand()?, Text(")")],
        };
        Some(self.sequence(parts))
    }

    fn designated_initializer(&mut self, code: &str) -> Option<Vec<Part<'a>>> {
        let mut parts = match code {
            "di" => vec![Text("."), Plain(self.source_name()?)],
            "dx" => vec![Text("["), Plain(self.expression()?), Text("]")],
            _ => vec![Text("["), Plain(self.expression()?), Text(" ... "), Plain(self.expression()?), Text("]")],
        };
        match self.rest.as_bytes() {
            [b'd', b'i' | b'x' | b'X', ..] => parts.push(Plain(self.expression()?)),
            _ => parts.extend([Text("="), self.operand()?]),
        }
        Some(parts)
    }
}
