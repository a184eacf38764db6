//! Writes a parsed name out. Where the result looks odd, it is odd in the same way as GNU's.

mod declarators;
mod templates;

use super::tree::{Id, LiteralStyle, Node, Part};

const MAX_DEPTH: usize = 512;
/// Substitutions let a short name stand for an exponentially long one.
const MAX_STEPS: usize = 1 << 20;
const MAX_LENGTH: usize = 1 << 22;

/// The arguments of a function template, in force throughout its signature.
#[derive(Clone, Copy)]
struct Scope<'t> {
    arguments: &'t [Id],
    /// The scope of the parameters that the arguments themselves mention.
    outer: ScopeId,
}

/// An index into the printer's scopes; `None` outside any.
type ScopeId = Option<usize>;

#[derive(Default)]
struct Printer<'t> {
    tree: &'t [Node<'t>],
    out: String,
    /// The last character that was written, even if it has been taken back.
    last: char,
    /// The nodes that are being printed, outermost first.
    path: Vec<Id>,
    steps: usize,
    scopes: Vec<Scope<'t>>,
    scope: ScopeId,
    /// The scope in which each template parameter under a reference was first printed.
    first_scopes: Vec<(Id, ScopeId)>,
    /// The arguments of the innermost template whose name is being printed.
    own_arguments: Option<&'t [Id]>,
    /// The template head of the lambda whose parameters are being printed.
    lambda_head: Option<&'t [Id]>,
    /// Which member a pack stands for; `None` for all of them.
    pack_index: Option<usize>,
}

pub fn print(tree: &[Node<'_>], root: Id) -> Option<String> {
    let mut printer = Printer { tree, pack_index: Some(0), ..Printer::default() };
    printer.node(root)?;
    Some(printer.out)
}

impl<'t> Printer<'t> {
    fn node(&mut self, id: Id) -> Option<()> {
        let depth = self.path.len();
        self.enter(id)?;
        self.contents(id)?;
        self.path.truncate(depth);
        Some(())
    }

    fn enter(&mut self, id: Id) -> Option<()> {
        self.steps += 1;
        self.path.push(id);
        (self.path.len() <= MAX_DEPTH && self.steps <= MAX_STEPS && self.out.len() <= MAX_LENGTH).then_some(())
    }

    fn contents(&mut self, id: Id) -> Option<()> {
        match self.tree[id] {
            Node::Identifier(text) | Node::Builtin(text, _) => self.write(text),
            Node::Nested(scope, name) | Node::Local(scope, name) => {
                self.node(scope)?;
                self.write("::");
                self.node(name)?;
            }
            Node::Template(name, ref arguments) => self.template(name, arguments)?,
            Node::Constructor(name) | Node::Module(name) | Node::Declaration(name, _) => self.node(name)?,
            Node::Destructor(name) => {
                self.write("~");
                self.node(name)?;
            }
            Node::OperatorName(operator) => {
                self.write(if operator.text.starts_with(char::is_alphabetic) { "operator " } else { "operator" });
                self.write(operator.text.trim_end());
            }
            Node::Conversion(target) => self.conversion(target)?,
            Node::Lambda { ref head, ref parameters, number } => self.lambda(head, parameters, number)?,
            Node::Numbered(text, number) => self.write(&format!("{{{text}#{number}}}")),
            Node::TemplateParameter(index) if self.lambda_head.is_some() => self.lambda_parameter(index),
            Node::Encoding(..)
            | Node::Modified(..)
            | Node::Function(_)
            | Node::Array { .. }
            | Node::TemplateParameter(_) => self.declaration(id)?,
            Node::Pack(ref members) => self.list(members)?,
            Node::Expansion(pattern) => self.expansion(pattern)?,
            Node::PackSize(operand) => {
                let size = self.pack_size(operand)?;
                self.write(&size.to_string());
            }
            Node::Fold(expression) => {
                let outer = self.pack_index.take();
                self.node(expression)?;
                self.pack_index = outer;
            }
            Node::Literal { kind, is_negative, digits } => self.literal(kind, is_negative, digits)?,
            Node::FunctionParameter(0) => self.write("this"),
            Node::FunctionParameter(number) => self.write(&format!("{{parm#{number}}}")),
            Node::Braced(kind, ref members) => {
                if let Some(kind) = kind {
                    self.node(kind)?;
                }
                self.enclosed("{", members, "}")?;
            }
            Node::AddressOf(operand) => self.address_of(operand)?,
            Node::Sequence(ref parts) => {
                for part in parts {
                    self.part(part)?;
                }
            }
        }
        Some(())
    }

    fn part(&mut self, part: &Part<'_>) -> Option<()> {
        match *part {
            Part::Text(text) => self.write(text),
            Part::Number(number) => self.write(&number.to_string()),
            Part::Plain(id) => self.node(id)?,
            Part::Operand(id) => self.operand(id)?,
            Part::List(ref ids) => self.list(ids)?,
        }
        Some(())
    }

    fn operand(&mut self, id: Id) -> Option<()> {
        match self.tree[id] {
            Node::Identifier(_) | Node::Nested(..) | Node::Braced(..) | Node::FunctionParameter(_) => self.node(id),
            _ => self.enclosed("(", &[id], ")"),
        }
    }

    /// An empty pack loses its comma only at the end of a list.
    fn list(&mut self, ids: &[Id]) -> Option<()> {
        let mut end = self.out.len();
        for (position, &id) in ids.iter().enumerate() {
            if position > 0 {
                self.write(", ");
            }
            let start = self.out.len();
            self.node(id)?;
            if self.out.len() > start {
                end = self.out.len();
            }
        }
        self.out.truncate(end);
        Some(())
    }

    fn enclosed(&mut self, open: &str, ids: &[Id], close: &str) -> Option<()> {
        self.write(open);
        self.list(ids)?;
        self.write(close);
        Some(())
    }

    fn literal(&mut self, kind: Id, is_negative: bool, digits: &str) -> Option<()> {
        let style = if let Node::Builtin(_, style) = self.tree[kind] { style } else { LiteralStyle::Cast };
        let sign = if is_negative { "-" } else { "" };
        match (style, sign, digits) {
            (LiteralStyle::Suffix(suffix), ..) => self.write(&format!("{sign}{digits}{suffix}")),
            (LiteralStyle::Boolean, "", "0") => self.write("false"),
            (LiteralStyle::Boolean, "", "1") => self.write("true"),
            (LiteralStyle::Float, ..) => self.enclosed("(", &[kind], &format!("){sign}[{digits}]"))?,
            _ => self.enclosed("(", &[kind], &format!("){sign}{digits}"))?,
        }
        Some(())
    }

    /// A function with a scope and no qualifiers is shown without its parameters.
    fn address_of(&mut self, operand: Id) -> Option<()> {
        self.write("&");
        if let Node::Encoding(name, signature) = self.tree[operand]
            && matches!(self.tree[name], Node::Nested(..))
            && matches!(&self.tree[signature], Node::Function(signature) if signature.qualifiers.is_empty())
        {
            return self.node(name);
        }
        self.operand(operand)
    }

    fn write(&mut self, text: &str) {
        self.out.push_str(text);
        self.last = text.chars().next_back().unwrap_or(self.last);
    }
}
