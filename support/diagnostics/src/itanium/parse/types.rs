//! Types.

use super::Parser;
use crate::itanium::tree::LiteralStyle::{Boolean, Cast, Float, Suffix};
use crate::itanium::tree::Part::{List, Number, Plain, Text};
use crate::itanium::tree::{Id, LiteralStyle, Modifier, Node, Signature};

const BUILTINS: &[(&str, &str, LiteralStyle)] = &[
    ("v", "void", Cast),
    ("b", "bool", Boolean),
    ("c", "char", Cast),
    ("a", "signed char", Cast),
    ("h", "unsigned char", Cast),
    ("s", "short", Cast),
    ("t", "unsigned short", Cast),
    ("i", "int", Suffix("")),
    ("j", "unsigned int", Suffix("u")),
    ("l", "long", Suffix("l")),
    ("m", "unsigned long", Suffix("ul")),
    ("x", "long long", Suffix("ll")),
    ("y", "unsigned long long", Suffix("ull")),
    ("n", "__int128", Cast),
    ("o", "unsigned __int128", Cast),
    ("f", "float", Float),
    ("d", "double", Float),
    ("e", "long double", Float),
    ("g", "__float128", Float),
    ("w", "wchar_t", Cast),
    ("z", "...", Cast),
    ("Du", "char8_t", Cast),
    ("Ds", "char16_t", Cast),
    ("Di", "char32_t", Cast),
    ("Dh", "half", Float),
    ("DF16b", "std::bfloat16_t", Float),
    ("Df", "decimal32", Cast),
    ("Dd", "decimal64", Cast),
    ("De", "decimal128", Cast),
    ("Dn", "decltype(nullptr)", Cast),
    ("Da", "auto", Cast),
    ("Dc", "decltype(auto)", Cast),
];

impl Parser<'_> {
    pub(super) fn parse_type(&mut self) -> Option<Id> {
        if (self.peek().is_ascii_lowercase() || self.peek() == b'D')
            && let Some(&(_, name, style)) = BUILTINS.iter().find(|(code, ..)| self.take(code))
        {
            return Some(self.add(Node::Builtin(name, style)));
        }
        self.nested(Self::compound_type)
    }

    fn compound_type(&mut self) -> Option<Id> {
        let id = match self.rest.as_bytes() {
            [b'r' | b'V' | b'K' | b'F', ..] | [b'D', b'o' | b'O' | b'w' | b'x', ..] => self.qualified_type()?,
            [b'D', b'F' | b'B' | b'U', ..] => return self.sized_type(),
            [b'D', ..] => self.extended_type()?,
            [b'T', b's' | b'u' | b'e', ..] => {
                self.take_bytes(2)?;
                self.plain_name()?
            }
            [b'T', ..] => self.parameter_type()?,
            [b'A', ..] => self.array_type()?,
            [b'P' | b'R' | b'O' | b'C' | b'G' | b'M', ..] | [b'U', b'0'..=b'9', ..] => {
                let modifier = self.modifier()?;
                let inner = self.parse_type()?;
                self.add(Node::Modified(modifier, inner))
            }
            [b'u', ..] => {
                self.expect("u")?;
                let name = self.source_name()?;
                self.with_arguments(name)?
            }
            [b'S' | b'N' | b'Z' | b'W' | b'L' | b'U' | b'0'..=b'9', ..] => {
                let start = self.rest;
                let name = self.plain_name()?;
                if is_one_substitution(&start[..start.len() - self.rest.len()]) {
                    return Some(name);
                }
                name
            }
            _ => return None,
        };
        Some(self.remember(id))
    }

    fn modifier(&mut self) -> Option<Modifier> {
        Some(match self.take_bytes(1)? {
            "P" => Modifier::Pointer,
            "R" => Modifier::Reference,
            "O" => Modifier::RvalueReference,
            "C" => Modifier::Suffix(self.text("_Complex")),
            "G" => Modifier::Suffix(self.text("_Imaginary")),
            "M" => Modifier::MemberOf(self.parse_type()?),
            _ => {
                let name = self.source_name()?;
                Modifier::Suffix(self.with_arguments(name)?)
            }
        })
    }

    /// In the order of writing, which is the reverse of that of mangling.
    fn cv_qualifiers(&mut self) -> Vec<&'static str> {
        let all = [("r", " restrict"), ("V", " volatile"), ("K", " const")];
        let mut found: Vec<_> = all.into_iter().filter(|(code, _)| self.take(code)).map(|(_, text)| text).collect();
        found.reverse();
        found
    }

    pub(super) fn function_qualifiers(&mut self) -> Option<Vec<Id>> {
        let cv = self.cv_qualifiers();
        let mut qualifiers = Vec::new();
        if self.take("Do") {
            qualifiers.push(self.text(" noexcept"));
        } else if self.take("DO") {
            let condition = self.expression()?;
            self.expect("E")?;
            qualifiers.push(self.sequence([Text(" noexcept("), Plain(condition), Text(")")]));
        } else if self.take("Dw") {
            let types = self.list("E", Self::parse_type)?;
            qualifiers.push(self.sequence([Text(" throw("), List(types), Text(")")]));
        }
        if self.take("Dx") {
            qualifiers.insert(0, self.text(" transaction_safe"));
        }
        qualifiers.extend(cv.into_iter().map(|text| self.text(text)));
        Some(qualifiers)
    }

    pub(super) fn reference_qualifier(&mut self) -> Option<Id> {
        let (_, text) = [("R", " &"), ("O", " &&")].into_iter().find(|(code, _)| self.take(code))?;
        Some(self.text(text))
    }

    fn qualified_type(&mut self) -> Option<Id> {
        let unqualified = self.rest.trim_start_matches(['r', 'V', 'K']);
        if matches!(unqualified.as_bytes(), [b'F', ..] | [b'D', b'o' | b'O' | b'w' | b'x', ..]) {
            return self.function_type();
        }
        let qualifiers = self.cv_qualifiers();
        let mut id = self.parse_type()?;
        for qualifier in qualifiers {
            id = self.add(Node::Modified(Modifier::Qualifier(qualifier), id));
        }
        Some(id)
    }

    fn function_type(&mut self) -> Option<Id> {
        let mut qualifiers = self.function_qualifiers()?;
        self.expect("F")?;
        // It marks `extern "C"`.
        self.take("Y");
        let result = Some(self.parse_type()?);
        let parameters = self.parameters()?;
        qualifiers.extend(self.reference_qualifier());
        self.expect("E")?;
        Some(self.add(Node::Function(Signature { result, parameters, qualifiers })))
    }

    pub(super) fn parameters(&mut self) -> Option<Vec<Id>> {
        let mut parameters = vec![self.parse_type()?];
        while !matches!(self.rest.as_bytes(), [] | [b'E' | b'.' | b'Q', ..] | [b'R' | b'O', b'E', ..]) {
            parameters.push(self.parse_type()?);
        }
        if parameters.len() == 1 && matches!(self.tree[parameters[0]], Node::Builtin("void", _)) {
            parameters.clear();
        }
        Some(parameters)
    }

    fn array_type(&mut self) -> Option<Id> {
        self.expect("A")?;
        let bound = if self.peek() == b'_' { None } else { Some(self.bound()?) };
        self.expect("_")?;
        let element = self.parse_type()?;
        Some(self.add(Node::Array { bound, element }))
    }

    fn bound(&mut self) -> Option<Id> {
        match self.take_while(|byte| byte.is_ascii_digit()) {
            "" => self.expression(),
            digits => Some(self.text(digits)),
        }
    }

    fn sized_type(&mut self) -> Option<Id> {
        let code = self.take_bytes(2)?;
        if code == "DF" {
            let bits = self.number()?;
            let suffix = if self.take("x") { "x" } else { self.expect("_").map(|()| "")? };
            return Some(self.sequence([Text("_Float"), Number(bits), Text(suffix)]));
        }
        let bits = self.bound()?;
        self.expect("_")?;
        let id =
            self.sequence([Text(if code == "DU" { "unsigned _BitInt(" } else { "_BitInt(" }), Plain(bits), Text(")")]);
        Some(self.remember(id))
    }

    fn extended_type(&mut self) -> Option<Id> {
        let node = match self.take_bytes(2)? {
            "Dp" => Node::Expansion(self.parse_type()?),
            "Dt" | "DT" => {
                let operand = self.expression()?;
                self.expect("E")?;
                Node::Sequence(vec![Text("decltype ("), Plain(operand), Text(")")])
            }
            "Dv" => {
                self.take("_");
                let length = self.bound()?;
                self.expect("_")?;
                let suffix = self.sequence([Text("__vector("), Plain(length), Text(")")]);
                Node::Modified(Modifier::Suffix(suffix), self.parse_type()?)
            }
            _ => return None,
        };
        Some(self.add(node))
    }

    pub(super) fn template_parameter(&mut self) -> Option<Id> {
        self.expect("T")?;
        // The level of an enclosing template, which only constraints mention.
        if self.take("L") {
            self.number()?;
            self.expect("_")?;
        }
        let index = self.ordinal()?;
        Some(self.add(Node::TemplateParameter(index)))
    }

    /// A template parameter, with arguments if it stands for a template.
    fn parameter_type(&mut self) -> Option<Id> {
        let parameter = self.template_parameter()?;
        if self.peek() != b'I' || self.in_conversion && !self.has_two_argument_lists() {
            return Some(parameter);
        }
        self.remember(parameter);
        self.with_arguments(parameter)
    }

    /// In `operator T<int>`, a single list belongs to the operator.
    fn has_two_argument_lists(&mut self) -> bool {
        let rest = self.rest;
        let substitutions = self.substitutions.len();
        let has_two = self.take("I") && self.template_arguments().is_some() && self.peek() == b'I';
        self.rest = rest;
        self.substitutions.truncate(substitutions);
        has_two
    }
}

/// Such a type is not entered among the substitutions a second time.
fn is_one_substitution(mangled: &str) -> bool {
    match mangled.as_bytes() {
        [b'S', b'a'..=b'z'] => true,
        [b'S', id @ .., b'_'] => id.iter().all(|byte| byte.is_ascii_digit() || byte.is_ascii_uppercase()),
        _ => false,
    }
}
