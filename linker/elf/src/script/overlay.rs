//! Reads `OVERLAY`: sections that run at one address and are loaded one after another.
//!
//! It becomes ordinary output sections, whose addresses are expressions in terms of the first one's.

use super::commands::Parser;
use super::expression::{Binary, Builtin, Expression};
use super::{Assignment, Condition, Located, OutputDescription, Prohibition, Statement};
use ingot_diagnostics::Result;

impl<'a> Parser<'a, '_> {
    pub(super) fn take_overlay_keyword(&mut self) -> bool {
        let mut ahead = self.lexer.clone();
        let is_next = ahead.name().is_some_and(|word| word.text == b"OVERLAY" && !word.quoted);
        if is_next {
            self.lexer = ahead;
        }
        is_next
    }

    pub(super) fn overlay(&mut self, statements: &mut Vec<Statement<'a>>) -> Result<()> {
        let location = self.lexer.location();
        let located = |expression| Located { expression, location };
        let mut address = if self.lexer.rest().starts_with(b":") { None } else { Some(self.expression()?) };
        self.lexer.expect_punctuation(":")?;
        let forbids_references = self.lexer.take(&["NOCROSSREFS"]);
        let mut load_address = self.attribute("AT")?;
        let first = self.script.outputs.len();
        self.block(&mut |parser| {
            let name = parser.label()?;
            let mut output = OutputDescription { name, overlay: Some(first), ..OutputDescription::default() };
            parser.block(&mut |parser| parser.output_statement(&mut output.statements))?;
            parser.output_attributes(&mut output)?;
            parser.script.outputs.push(output);
            Ok(())
        })?;
        let mut shared = OutputDescription::default();
        self.output_attributes(&mut shared)?;
        let names: Vec<&'a [u8]> = self.script.outputs[first..].iter().map(|output| output.name).collect();
        let Some(&leader) = names.first() else { return Err(location.error("the OVERLAY has no sections").into()) };

        let start = Expression::Builtin(Builtin::Address, leader);
        for (position, output) in self.script.outputs[first..].iter_mut().enumerate() {
            output.region = shared.region;
            output.load_region = shared.load_region;
            if output.segments.is_empty() {
                output.segments.clone_from(&shared.segments);
            }
            if output.fill.is_none() {
                output.fill = shared.fill.as_ref().map(|fill| located(fill.expression.clone()));
            }
            if position == 0 {
                output.address = address.take();
                output.load_address = load_address.take();
                output.alignment = Some(located(largest(Builtin::Alignment, &names)));
            } else {
                output.address = Some(located(start.clone()));
                output.load_address = Some(located(load_end(names[position - 1])));
            }
            statements.push(Statement::Output(first + position));
        }
        let end = Expression::binary(Binary::Add, start, largest(Builtin::Size, &names));
        statements.push(Statement::Move(located(end)));

        for &name in &names {
            let stem: Vec<u8> = name.iter().copied().filter(|it| it.is_ascii_alphanumeric() || *it == b'_').collect();
            let load_start = Expression::Builtin(Builtin::LoadAddress, name);
            for (prefix, value) in [(&b"__load_start_"[..], load_start), (b"__load_stop_", load_end(name))] {
                let name = self.storage.keep([prefix, &stem].concat());
                statements.push(Statement::Assign(self.script.assignments.len()));
                let value = located(value);
                self.script.assignments.push(Assignment { name, value, condition: Condition::IfNeeded, hidden: false });
            }
        }
        if forbids_references {
            self.script.prohibitions.push(Prohibition { from: names.clone(), to: names });
        }
        Ok(())
    }
}

fn load_end(name: &[u8]) -> Expression<'_> {
    let size = Expression::Builtin(Builtin::Size, name);
    Expression::binary(Binary::Add, Expression::Builtin(Builtin::LoadAddress, name), size)
}

/// The tree is balanced, so that many sections do not make it deep.
fn largest<'a>(measure: Builtin, names: &[&'a [u8]]) -> Expression<'a> {
    if let [only] = names {
        return Expression::Builtin(measure, only);
    }
    let (left, right) = names.split_at(names.len() / 2);
    Expression::binary(Binary::Maximum, largest(measure, left), largest(measure, right))
}
