//! Metadata nodes.

use super::writer::Writer;
use crate::ir::{MdId, Metadata, Node, NodeKind};
use crate::text::nodes::{ENUMERATOR_IS_UNSIGNED, ENUMERATOR_WIDTH, Field, Form, Shown, Syntax};
use crate::text::{dwarf, numbers};

impl Writer<'_> {
    /// A use of some metadata.
    pub fn metadata(&mut self, id: Option<MdId>) -> &mut Self {
        match id.map(|id| (id, self.context.metadata(id))) {
            Some((_, Metadata::String(name))) => self.put("!").quoted_name(*name),
            Some((_, Metadata::Constant(id))) if self.slots.is_available(*id) => self.typed_constant(*id),
            Some((_, Metadata::Node(node))) if node.kind == NodeKind::Expression => self.dwarf_expression(node),
            Some((id, Metadata::Node(_))) if let Some(number) = self.slots.node_numbers.get(&id) => {
                self.put("!").number(number)
            }
            _ => self.put("null"),
        }
    }

    pub fn node_definition(&mut self, number: usize, id: MdId) {
        let Some(node) = self.context.node(id) else { return };
        self.put("!").number(number).put(" = ").put_if(node.distinct, "distinct ").put("!");
        match Syntax::of(node.kind) {
            Some(syntax) => self.debug_node(syntax, node),
            None => self.operands_from(node, 0),
        };
        self.put("\n");
    }

    fn operands_from(&mut self, node: &Node, first: usize) -> &mut Self {
        self.put("{").list(first..node.len(), |writer, at| writer.metadata(node.reference(at))).put("}")
    }

    fn debug_node(&mut self, syntax: &Syntax, node: &Node) -> &mut Self {
        let blank = syntax.blank();
        let mut record = smallvec::SmallVec::<[u64; 32]>::from(&node.fields[..]);
        record.extend_from_slice(blank.get(node.len()..).unwrap_or_default());
        let context = self.context;
        let is_shown = |field: &&Field| match (field.shown, field.form) {
            (Shown::IfSet, Form::Size) => {
                node.reference(field.at).is_some_and(|id| context.metadata_int(id) != Some(0))
            }
            (Shown::IfSet, Form::Text) => {
                node.reference(field.at).is_some_and(|id| context.metadata_text(id) != Some(b""))
            }
            (Shown::IfSet, _) => field.get(&record) != field.get(&blank),
            (Shown::Always, _) => true,
            (Shown::Never, _) => false,
            (Shown::When(condition), _) => condition(&record),
        };
        self.put(syntax.name).put("(");
        self.list(syntax.fields.iter().filter(is_shown), |it, field| {
            it.put(field.name).put(": ").field(field, node, &record)
        });
        if node.kind == NodeKind::GenericDebug && node.len() > blank.len() {
            self.put(", operands: ").operands_from(node, blank.len());
        }
        self.put(")")
    }

    fn field(&mut self, field: &Field, node: &Node, record: &[u64]) -> &mut Self {
        let context = self.context;
        let value = field.get(record);
        let reference = node.reference(field.at);
        let integer = || reference.and_then(|id| context.metadata_constant(id));
        let pushed = || match reference.and_then(|id| context.node_of_kind(id, NodeKind::Expression))?.fields[..] {
            [_, dwarf::SIGNED_CONSTANT, number] => Some(number as i64),
            _ => None,
        };
        match field.form {
            Form::Text | Form::Source => self.quoted(reference.and_then(|id| context.metadata_text(id)).unwrap_or(b"")),
            Form::Size if let Some((size, _)) = integer().and_then(|id| context.as_int(id)) => self.number(size),
            Form::Bound if let Some(bound) = integer().and_then(|id| context.as_signed(id)) => self.number(bound),
            Form::ComputedBound if let Some(bound) = pushed() => self.number(bound),
            Form::Reference | Form::Size | Form::Bound | Form::ComputedBound => self.metadata(reference),
            Form::Unsigned => self.number(value),
            Form::Signed => self.number(value as i64),
            Form::Optional => self.number(value - 1),
            Form::Bool => self.number(value != 0),
            Form::Named(names) => self.named_number(names, value),
            Form::Flags(table) => {
                let (words, rest) = table.split(value);
                self.put(&words.join(" | ")).put_if(rest != 0 && !words.is_empty(), " | ");
                if rest != 0 || words.is_empty() { self.number(rest) } else { self }
            }
            Form::Enumerator => {
                let words = numbers::decode(record.get(field.at..).unwrap_or_default());
                let bits = if ENUMERATOR_IS_UNSIGNED.get(record) == 0 { record[ENUMERATOR_WIDTH] } else { 0 };
                self.number(numbers::signed(&words, bits))
            }
            Form::Ratio(index) => {
                let mut rest = &record[field.at..];
                let mut parts = std::iter::from_fn(|| {
                    let header = *rest.split_off_first()?;
                    let words = numbers::decode(rest.split_off(..(header >> 32) as usize)?);
                    Some(numbers::signed(&words, header & 0xFFFF_FFFF))
                });
                self.number(parts.nth(index).unwrap_or_default())
            }
        }
    }

    fn named_number(&mut self, names: &dwarf::Names, number: u64) -> &mut Self {
        match names.word(number) {
            Some(word) => self.put(word),
            None => self.number(number),
        }
    }

    fn dwarf_expression(&mut self, node: &Node) -> &mut Self {
        let mut rest = &node.fields[1..];
        let operations =
            std::iter::from_fn(|| rest.split_off(..rest.len().min(1 + dwarf::argument_count(*rest.first()?))));
        self.put("!DIExpression(").list(operations, |writer, operation| {
            writer.named_number(&dwarf::OPERATIONS, operation[0]);
            if let [dwarf::CONVERT, bits, encoding] = *operation {
                return writer.put(", ").number(bits).put(", ").named_number(&dwarf::ENCODINGS, encoding);
            }
            for argument in &operation[1..] {
                writer.put(", ").number(argument);
            }
            writer
        });
        self.put(")")
    }
}
