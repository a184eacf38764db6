//! Reads the `SECTIONS` command.

use super::commands::Parser;
use super::rules::Rule;
use super::{Insertion, OutputDescription, OutputType, Statement};
use ingot_diagnostics::Result;

impl<'a> Parser<'a, '_> {
    pub(super) fn sections(&mut self) -> Result<()> {
        let mut statements = Vec::new();
        self.block(&mut |parser| {
            if parser.lexer.take(&["ENTRY", "("]) {
                parser.script.entry = Some(parser.label()?);
                return parser.lexer.expect(")");
            }
            if parser.take_overlay_keyword() {
                return parser.overlay(&mut statements);
            }
            let statement = match parser.symbol_statement()? {
                Some(statement) => statement,
                None => parser.output()?,
            };
            statements.push(statement);
            Ok(())
        })?;
        if self.lexer.take(&["INSERT"]) {
            let after = self.lexer.take(&["AFTER"]);
            if !after {
                self.lexer.expect("BEFORE")?;
            }
            let anchor = self.label()?;
            self.script.insertions.push(Insertion { statements, anchor, after });
        } else {
            self.script.has_sections = true;
            self.script.statements.extend(statements);
        }
        Ok(())
    }

    fn output(&mut self) -> Result<Statement<'a>> {
        let mut output = OutputDescription { name: self.label()?, ..OutputDescription::default() };
        output.kind = self.output_type();
        if !self.lexer.take_punctuation(":") {
            output.address = Some(self.expression()?);
            output.kind = self.output_type();
            self.lexer.expect_punctuation(":")?;
        }
        output.load_address = self.attribute("AT")?;
        output.alignment = self.attribute("ALIGN")?;
        output.pads_load_address = self.lexer.take(&["ALIGN_WITH_INPUT"]);
        output.member_alignment = self.attribute("SUBALIGN")?;
        let constraints = [("ONLY_IF_RO", false), ("ONLY_IF_RW", true)];
        output.only_if_writable = constraints.into_iter().find(|(name, _)| self.lexer.take(&[name])).map(|(_, it)| it);
        self.block(&mut |parser| parser.output_statement(&mut output.statements))?;
        self.output_attributes(&mut output)?;
        self.script.outputs.push(output);
        Ok(Statement::Output(self.script.outputs.len() - 1))
    }

    fn output_type(&mut self) -> OutputType {
        let types = [
            ("NOLOAD", OutputType::NoLoad),
            ("READONLY", OutputType::ReadOnly),
            ("COPY", OutputType::Unallocated),
            ("INFO", OutputType::Unallocated),
            ("DSECT", OutputType::Unallocated),
            ("OVERLAY", OutputType::Unallocated),
        ];
        self.lexer.take(&["(", ")"]);
        types.into_iter().find(|(name, _)| self.lexer.take(&["(", name, ")"])).map(|(_, it)| it).unwrap_or_default()
    }

    pub(super) fn output_statement(&mut self, statements: &mut Vec<Statement<'a>>) -> Result<()> {
        // These mean something only for object formats without named sections.
        if self.lexer.take(&["CONSTRUCTORS"]) || self.lexer.take(&["SORT", "(", "CONSTRUCTORS", ")"]) {
            return Ok(());
        }
        // Otherwise it would pass for the name of a file.
        if self.lexer.take(&["ASCIZ"]) {
            return Err(self.lexer.error("ASCIZ is not supported; spell the string with BYTE"));
        }
        let mut statement = self.symbol_statement()?;
        for (keyword, width) in [("BYTE", 1), ("SHORT", 2), ("LONG", 4), ("QUAD", 8), ("SQUAD", 8), ("FILL", 0)] {
            if statement.is_none() {
                let value = self.attribute(keyword)?;
                statement = value.map(|it| if width == 0 { Statement::Fill(it) } else { Statement::Data(width, it) });
            }
        }
        if let Some(statement) = statement {
            statements.push(statement);
            return Ok(());
        }
        for rule in Rule::parse(&mut self.lexer, self.script.outputs.len())? {
            statements.push(Statement::Inputs(self.script.rules.len() as u32));
            self.script.rules.push(rule);
        }
        Ok(())
    }

    /// What follows the closing brace.
    pub(super) fn output_attributes(&mut self, output: &mut OutputDescription<'a>) -> Result<()> {
        loop {
            let mut ahead = self.lexer.clone();
            if self.lexer.take_punctuation(">") {
                output.region = Some(self.label()?);
            } else if ahead.take_punctuation("AT") && ahead.take_punctuation(">") {
                self.lexer = ahead;
                output.load_region = Some(self.label()?);
            } else if self.lexer.take_punctuation(":") {
                output.segments.push(self.label()?);
            } else if self.lexer.take_punctuation("=") {
                output.fill = Some(self.expression()?);
            } else {
                return Ok(());
            }
        }
    }
}
