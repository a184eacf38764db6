//! The state that the options of the table act on while a command line is read.

use super::Options;
use super::values::{Outcome, text};
use crate::target::{Cpu, Version};

/// What the options of the table act on. The fields beside `options` have defaults that depend on other options.
#[derive(Default)]
pub struct Parser {
    pub options: Options,
    pub cpu: Option<Cpu>,
    pub minimum_os: Option<Version>,
    pub chained_fixups: Option<bool>,
    pub data_const: Option<bool>,
    pub sign: Option<bool>,
    pub page_zero_size: Option<u64>,
    pub cache_policy: Vec<String>,
}

impl Parser {
    pub fn forward(&mut self, prefix: &str, value: &[u8]) -> Outcome {
        self.options.lto_arguments.push(format!("{prefix}{}", text(value)?));
        Ok(())
    }
}
