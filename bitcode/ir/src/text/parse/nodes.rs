//! The fields of debug-info nodes.

use super::drafts::{Draft, Operand};
use super::error::{Result, fail};
use super::lexer::Kind;
use super::state::Parser;
use crate::ir::keywords::Words;
use crate::ir::{Node, NodeKind, TypeId};
use crate::text::nodes::{ENUMERATOR_WIDTH, EXPRESSION_HEADER, Field, Form, Syntax};
use crate::text::{dwarf, numbers};
use num_bigint::BigInt;

impl Parser<'_> {
    pub fn debug_node(&mut self) -> Result<Draft> {
        let name = self.advance();
        if name.text == b"DIExpression" {
            self.expect("(")?;
            let operations = self.list(")", |parser| match dwarf::ENCODINGS.number(parser.token.word()) {
                Some(_) => parser.named_number(&dwarf::ENCODINGS),
                None => parser.named_number(&dwarf::OPERATIONS),
            })?;
            return Ok(Draft::new(NodeKind::Expression, &[&[EXPRESSION_HEADER], &operations[..]].concat()));
        }
        let Some(syntax) = Syntax::named(name.text) else { return fail(name.start, "there is no such kind of node") };
        let mut draft = Draft::new(syntax.kind, &syntax.blank());
        let mut wide = [BigInt::default(), BigInt::default()];
        self.expect("(")?;
        self.list(")", |parser| {
            let label = parser.take(Kind::Label, "the name of a field")?;
            match syntax.fields.iter().find(|field| field.name.as_bytes() == label.text) {
                Some(Field { form: Form::Enumerator, .. }) => wide[0] = parser.big_integer()?,
                Some(&Field { form: Form::Ratio(index), .. }) => wide[index] = parser.big_integer()?,
                Some(field) => parser.field(field, &mut draft)?,
                None if syntax.kind == NodeKind::GenericDebug && label.text == b"operands" => {
                    draft = parser.operands(std::mem::replace(&mut draft, Draft::new(syntax.kind, &[])))?;
                }
                None => return fail(label.start, format!("a `{}` has no such field", syntax.name)),
            }
            Ok(())
        })?;
        // The text does not say how wide these numbers were.
        let width =
            |value: &BigInt| if i64::try_from(value).is_ok() { 64 } else { (value.bits() + 1).next_multiple_of(64) };
        let tail = match syntax.kind {
            NodeKind::Enumerator => {
                draft.node.set_number(ENUMERATOR_WIDTH, width(&wide[0]));
                numbers::encode(&wide[0], width(&wide[0]))
            }
            NodeKind::FixedPointType => {
                let encoded = wide.iter().map(|value| (width(value), numbers::encode(value, width(value))));
                encoded.flat_map(|(bits, words)| [vec![(words.len() as u64) << 32 | bits], words].concat()).collect()
            }
            _ => return Ok(draft),
        };
        draft.node.fields = [&draft.node.fields[..], &tail].concat().into();
        Ok(draft)
    }

    fn field(&mut self, field: &Field, draft: &mut Draft) -> Result<()> {
        let context = self.context;
        let at = self.token.start;
        let is_number = self.token.kind == Kind::Number;
        let integer = |value: i128| context.constant_metadata(context.int(TypeId::I64, value as u128));
        let mut refer = |operand| {
            draft.set(field.at, operand);
            Ok(())
        };
        let value = match field.form {
            Form::Text | Form::Source => {
                let text = Some(self.string()?).filter(|text| !text.is_empty() || matches!(field.form, Form::Source));
                return refer(text.map(|text| Operand::Built(context.string_metadata(text))));
            }
            Form::Size | Form::Bound if is_number => return refer(Some(Operand::Built(integer(self.integer()?)))),
            Form::ComputedBound if is_number => {
                let fields = [EXPRESSION_HEADER, dwarf::SIGNED_CONSTANT, self.integer::<i64>()? as u64];
                return refer(Some(Operand::Built(context.add_node(Node::new(NodeKind::Expression, &fields)))));
            }
            Form::Reference | Form::Size | Form::Bound | Form::ComputedBound => return refer(self.metadata_operand()?),
            Form::Unsigned | Form::Enumerator | Form::Ratio(_) => self.integer()?,
            Form::Signed => self.integer::<i64>()? as u64,
            Form::Optional => u64::from(self.integer::<u32>()?) + 1,
            Form::Bool => self.one_of(&Words(&[(0, "false"), (1, "true")]), "`true` or `false`")?,
            Form::Named(names) => self.named_number(names)?,
            Form::Flags(table) => {
                let mut all = 0;
                loop {
                    all |=
                        if self.token.kind == Kind::Number { self.integer()? } else { self.one_of(table, "a flag")? };
                    if !self.eat("|") {
                        break all;
                    }
                }
            }
        };
        if field.set(&mut draft.node.fields, value) { Ok(()) } else { fail(at, "this number is out of range") }
    }

    fn named_number(&mut self, names: &dwarf::Names) -> Result<u64> {
        match names.number(self.token.word()) {
            Some(number) => {
                self.advance();
                Ok(number)
            }
            None if self.token.kind == Kind::Number => self.integer(),
            None => self.expected("a number, or a name that DWARF has for one"),
        }
    }
}
