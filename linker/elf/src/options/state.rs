//! The state that the options of the table act on while a command line is read.

use super::Options;
use super::kinds::{InputMode, InputSpec, Source};
use super::values::{self, Outcome};

/// What the options of the table act on.
pub struct Parser {
    pub options: Options,
    pub mode: InputMode,
    pub saved_modes: Vec<InputMode>,
    pub announce_version: bool,
}

impl Parser {
    pub fn add_input(&mut self, source: Source) {
        self.options.inputs.push(InputSpec { source, mode: self.mode });
    }

    pub fn forward(&mut self, argument: &[u8]) -> Outcome {
        self.options.lto_arguments.push(values::text(argument)?.to_owned());
        Ok(())
    }
}
