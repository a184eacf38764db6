//! A parsed name.

use super::operators::Operator;

/// An index into a [`Tree`].
pub type Id = usize;

pub type Tree<'a> = Vec<Node<'a>>;

pub enum Node<'a> {
    Identifier(&'a str),
    /// `scope::name`
    Nested(Id, Id),
    /// An entity inside a function.
    Local(Id, Id),
    Template(Id, Vec<Id>),
    Constructor(Id),
    Destructor(Id),
    OperatorName(&'static Operator),
    Conversion(Id),
    Lambda {
        head: Vec<Id>,
        parameters: Vec<Id>,
        number: usize,
    },
    /// A declaration in the template head of a lambda, such as `typename`, and the stem of its made-up name.
    Declaration(Id, &'static str),
    /// `{text#number}`
    Numbered(&'static str, usize),
    Module(Id),
    /// A function's name and type.
    Encoding(Id, Id),

    Builtin(&'static str, LiteralStyle),
    Modified(Modifier, Id),
    Function(Signature),
    Array {
        bound: Option<Id>,
        element: Id,
    },
    TemplateParameter(usize),
    Pack(Vec<Id>),
    Expansion(Id),

    Literal {
        kind: Id,
        is_negative: bool,
        digits: &'a str,
    },
    /// Counted from 1; zero is `this`.
    FunctionParameter(usize),
    Braced(Option<Id>, Vec<Id>),
    AddressOf(Id),
    /// `sizeof...`
    PackSize(Id),
    /// Its operands stand for whole packs.
    Fold(Id),

    /// Anything that needs no decision when it is printed.
    Sequence(Vec<Part<'a>>),
}

pub enum Part<'a> {
    Text(&'a str),
    Number(usize),
    Plain(Id),
    /// In parentheses, unless it is as simple as a name.
    Operand(Id),
    /// With commas between.
    List(Vec<Id>),
}

/// What makes one type out of another, and is written after it.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Modifier {
    Pointer,
    Reference,
    RvalueReference,
    /// ` const`, ` volatile` or ` restrict`
    Qualifier(&'static str),
    /// A vendor's qualifier, `_Complex` or a vector's size.
    Suffix(Id),
    MemberOf(Id),
}

pub struct Signature {
    pub result: Option<Id>,
    pub parameters: Vec<Id>,
    /// Written after the parameters, each with its space: `const`, `&&`, `noexcept`.
    pub qualifiers: Vec<Id>,
}

/// How a constant of a type is written.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum LiteralStyle {
    Cast,
    Suffix(&'static str),
    Boolean,
    /// The bits in hexadecimal, between brackets.
    Float,
}
