//! Reads the commands of a linker script, and the assignments that may stand anywhere.

use super::expression::{Builtin, Expression, OPERATORS};
use super::lexer::Lexer;
use super::{Assignment, Condition, Located, Prohibition, Script, Statement, versions};
use ingot_diagnostics::Result;
use ingot_files::Storage;
use ingot_linker_common::Machine;
use std::path::Path;

const PUNCTUATION: &[u8] = b"(){},;";
const MAX_INCLUDE_DEPTH: usize = 32;

/// What the loader must do for a script.
#[derive(Debug, PartialEq, Eq)]
pub enum Command<'a> {
    Input {
        name: &'a [u8],
        as_needed: bool,
    },
    /// An input that goes before all others.
    Startup(&'a [u8]),
    SearchDirectory(&'a [u8]),
}

/// Finds and reads the file of an `INCLUDE`, given the commands so far.
type Include<'a, 'p> = &'p mut dyn FnMut(&'a [u8], &[Command<'a>]) -> Result<(&'a Path, &'a [u8])>;

pub struct Parser<'a, 'p> {
    pub(super) lexer: Lexer<'a>,
    pub(super) script: &'p mut Script<'a>,
    pub(super) storage: &'a Storage,
    commands: Vec<Command<'a>>,
    include: Include<'a, 'p>,
    depth: usize,
}

impl<'a, 'p> Parser<'a, 'p> {
    pub fn new(
        path: &'a Path,
        text: &'a [u8],
        script: &'p mut Script<'a>,
        storage: &'a Storage,
        include: Include<'a, 'p>,
    ) -> Self {
        Self { lexer: Lexer::new(path, text, PUNCTUATION), script, storage, commands: Vec::new(), include, depth: 0 }
    }

    pub fn read_script(mut self) -> Result<Vec<Command<'a>>> {
        while !self.lexer.at_end() {
            self.item(&mut Self::command)?;
        }
        Ok(self.commands)
    }

    /// The value of `--defsym`.
    pub fn read_definition(mut self) -> Result<()> {
        match self.assignment(Condition::Always, false)? {
            Some(statement @ Statement::Assign(index)) if self.lexer.at_end() => {
                self.script.predefined.insert(self.script.assignments[index].name);
                self.script.statements.push(statement);
                Ok(())
            }
            _ => Err(self.lexer.error("expected NAME=EXPRESSION")),
        }
    }

    /// Reads the items between braces.
    pub(super) fn block(&mut self, read: &mut dyn FnMut(&mut Self) -> Result<()>) -> Result<()> {
        self.lexer.expect_punctuation("{")?;
        while !self.lexer.take_punctuation("}") {
            self.item(read)?;
        }
        Ok(())
    }

    /// Reads one item of any list, or all those of the file that it includes.
    fn item(&mut self, read: &mut dyn FnMut(&mut Self) -> Result<()>) -> Result<()> {
        if self.lexer.take_punctuation(";") || self.lexer.take_punctuation(",") {
            return Ok(());
        }
        if !self.lexer.take(&["INCLUDE"]) {
            return read(self);
        }
        if self.depth == MAX_INCLUDE_DEPTH {
            return Err(self.lexer.error("the script includes itself"));
        }
        let (path, text) = (self.include)(self.lexer.word()?.text, &self.commands)?;
        let outer = std::mem::replace(&mut self.lexer, Lexer::new(path, text, PUNCTUATION));
        self.depth += 1;
        while !self.lexer.at_end() {
            self.item(read)?;
        }
        self.lexer = outer;
        self.depth -= 1;
        Ok(())
    }

    fn command(&mut self) -> Result<()> {
        if let Some(statement) = self.symbol_statement()? {
            if matches!(statement, Statement::Move(_)) {
                return Err(self.lexer.error("the location counter can be moved only inside SECTIONS"));
            }
            self.script.statements.push(statement);
            return Ok(());
        }
        match self.lexer.token()?.text {
            b"GROUP" | b"INPUT" => self.file_list(false)?,
            b"SEARCH_DIR" => {
                let folders = self.arguments()?;
                self.commands.extend(folders.into_iter().map(Command::SearchDirectory));
            }
            b"OUTPUT_ARCH" => {
                self.arguments()?;
            }
            b"OUTPUT_FORMAT" => match self.arguments()?[0] {
                b"binary" => self.script.is_binary = true,
                format if Machine::FORMATS.iter().any(|(name, _)| name.as_bytes() == format) => {}
                format => {
                    return Err(self
                        .lexer
                        .error(&format!("the script is for {}, which is not supported", format.escape_ascii())));
                }
            },
            b"TARGET" => {
                let format = self.arguments()?[0];
                if !Machine::FORMATS.iter().any(|(name, _)| name.as_bytes() == format) {
                    return Err(self.lexer.error("TARGET must name an ELF format; for plain data, use -b binary"));
                }
            }
            b"OUTPUT" => {
                let name = self.arguments()?[0];
                self.script.output.get_or_insert(name);
            }
            b"STARTUP" => {
                let name = self.arguments()?[0];
                self.commands.push(Command::Startup(name));
            }
            b"NOCROSSREFS" => {
                let names = self.arguments()?;
                self.script.prohibitions.push(Prohibition { from: names.clone(), to: names });
            }
            b"NOCROSSREFS_TO" => {
                let mut to = self.arguments()?;
                let from = to.split_off(1);
                self.script.prohibitions.push(Prohibition { from, to });
            }
            b"FORCE_COMMON_ALLOCATION" => self.script.defines_commons = true,
            b"FORCE_GROUP_ALLOCATION" => self.script.dissolves_groups = true,
            b"ENTRY" => self.script.entry = Some(self.arguments()?[0]),
            b"EXTERN" => {
                let names = self.arguments()?;
                self.script.needed.extend(names);
            }
            b"SECTIONS" => self.sections()?,
            b"MEMORY" => self.block(&mut Self::region)?,
            b"PHDRS" => self.block(&mut Self::segment)?,
            b"REGION_ALIAS" => {
                let [alias, name] = self.arguments()?[..] else { return Err(self.lexer.error("expected two names")) };
                let region =
                    self.script.region_named(name).ok_or_else(|| self.lexer.error("MEMORY has no such region"))?;
                self.script.regions[region].names.push(alias);
            }
            b"VERSION" => {
                self.lexer.expect_punctuation("{")?;
                self.script.versions.extend(versions::version_list(&mut self.lexer)?);
                self.lexer.expect_punctuation("}")?;
            }
            other => {
                let word = other[..other.len().min(40)].escape_ascii();
                let error = self.lexer.location().error(&format!("`{word}` is not a supported linker script command"));
                return Err(error.remedy("an input that is text is read as a linker script").into());
            }
        }
        Ok(())
    }

    /// An assignment in any of its forms, or an `ASSERT`.
    pub(super) fn symbol_statement(&mut self) -> Result<Option<Statement<'a>>> {
        if self.lexer.clone().take(&["ASSERT", "("]) {
            return Ok(Some(Statement::Check(self.expression()?)));
        }
        let forms = [
            ("PROVIDE", Condition::IfNeeded, false),
            ("PROVIDE_HIDDEN", Condition::IfNeeded, true),
            ("HIDDEN", Condition::Always, true),
        ];
        let Some((_, condition, hidden)) = forms.into_iter().find(|(name, ..)| self.lexer.take(&[name, "("])) else {
            let statement = self.assignment(Condition::Always, false)?;
            if statement.is_some() && !self.lexer.take_punctuation(",") {
                self.lexer.expect_punctuation(";")?;
            }
            return Ok(statement);
        };
        let statement =
            self.assignment(condition, hidden)?.ok_or_else(|| self.lexer.error("expected an assignment"))?;
        self.lexer.expect_punctuation(")")?;
        Ok(Some(statement))
    }

    fn assignment(&mut self, mut condition: Condition, hidden: bool) -> Result<Option<Statement<'a>>> {
        let mut ahead = self.lexer.clone();
        let Some(name) = ahead.name().map(|token| token.text) else { return Ok(None) };
        let operator = OPERATORS.iter().find(|(mark, ..)| ahead.take_punctuation(&format!("{mark}=")));
        if operator.is_none() && !ahead.take_punctuation("=") {
            return Ok(None);
        }
        self.lexer = ahead;
        let own = if name == b"." { Expression::Dot } else { Expression::Symbol(name) };
        let location = self.lexer.location();
        let expression = match (operator, Expression::parse(&mut self.lexer)?) {
            (Some(&(_, operator, _)), operand) => Expression::binary(operator, own, operand),
            (None, Expression::Conditional(parts))
                if parts[..2] == [Expression::Builtin(Builtin::Defined, name), own] =>
            {
                condition = Condition::IfUndefined;
                parts[2].clone()
            }
            (None, expression) => expression,
        };
        let value = Located { expression, location };
        if name == b"." {
            self.script.needed.extend(value.expression.symbols());
            return Ok(Some(Statement::Move(value)));
        }
        self.script.assignments.push(Assignment { name, value, condition, hidden });
        Ok(Some(Statement::Assign(self.script.assignments.len() - 1)))
    }

    pub(super) fn expression(&mut self) -> Result<Located<'a>> {
        self.lexer.rest();
        let value = Located { location: self.lexer.location(), expression: Expression::parse(&mut self.lexer)? };
        self.script.needed.extend(value.expression.symbols());
        Ok(value)
    }

    /// `KEYWORD(expression)`, if that comes next.
    pub(super) fn attribute(&mut self, keyword: &str) -> Result<Option<Located<'a>>> {
        if !self.lexer.take(&[keyword, "("]) {
            return Ok(None);
        }
        let value = self.expression()?;
        self.lexer.expect_punctuation(")")?;
        Ok(Some(value))
    }

    /// A word that a colon, `=` or `>` may follow without a space.
    pub(super) fn label(&mut self) -> Result<&'a [u8]> {
        self.lexer.punctuation = b"(){},;:=>";
        let word = self.lexer.word();
        self.lexer.punctuation = PUNCTUATION;
        Ok(word?.text)
    }

    fn file_list(&mut self, as_needed: bool) -> Result<()> {
        self.lexer.expect("(")?;
        while !self.lexer.take(&[")"]) {
            if !as_needed && self.lexer.take(&["AS_NEEDED"]) {
                self.file_list(true)?;
            } else if !self.lexer.take(&[","]) {
                self.commands.push(Command::Input { name: self.lexer.word()?.text, as_needed });
            }
        }
        Ok(())
    }

    /// At least one word, in parentheses.
    pub(super) fn arguments(&mut self) -> Result<Vec<&'a [u8]>> {
        self.lexer.expect("(")?;
        let mut words = vec![self.lexer.word()?.text];
        while !self.lexer.take(&[")"]) {
            self.lexer.take(&[","]);
            words.push(self.lexer.word()?.text);
        }
        Ok(words)
    }
}
