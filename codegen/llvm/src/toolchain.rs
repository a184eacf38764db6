//! Which of LLVM's programs a link needs besides libLLVM, and what becomes of it if they are not installed.

use crate::command_line;
use crate::options::Options;
use crate::target_options::Kind;
use crate::tools::{self, Tools};
use ingot_diagnostics::{Diagnostic, Result};
use serde::{Deserialize, Serialize};
use std::path::Path;

/// All that the link asks for and the C API cannot give.
#[derive(Default, Hash, Serialize, Deserialize)]
pub struct Wishes {
    pub required: Vec<String>,
    pub optional: Vec<String>,
    /// Present if LLVM's remarks are to be recorded, with the options that choose them.
    remark_options: Option<Vec<String>>,
    pub dwo_prefix: Option<String>,
}

impl Wishes {
    pub fn of(options: &Options, has_descriptors: bool) -> Self {
        Self {
            required: options.of_kind(Kind::Required, has_descriptors),
            optional: options.of_kind(Kind::Optional, has_descriptors),
            remark_options: options.remarks.need_record().then(|| options.remarks.llvm_record_options()),
            dwo_prefix: options.dwo_prefix.clone(),
        }
    }

    pub fn are_none(&self) -> bool {
        self.required.is_empty() && self.names_of_optional().is_empty()
    }

    /// The tools that belong with this library. Without them, the error says what is lost.
    pub fn find_tools(&self, library: &Path, major: u32) -> std::result::Result<Tools, Diagnostic> {
        let find = |name| tools::find(name, library, major).ok_or_else(|| self.missing(name, major));
        let has_vector_library = self.required.iter().any(|word| command_line::name(word) == "vector-library");
        let needs_opt = has_vector_library || self.remark_options.is_some();
        Ok(Tools {
            llc: find("llc")?,
            opt: if needs_opt { Some(find("opt")?) } else { None },
            target_options: [&self.required[..], &self.optional[..]].concat(),
            remark_options: self.remark_options.clone(),
            dwo_name: None,
        })
    }

    /// Fails if the link cannot go on without the tools. Otherwise the problem is only a warning.
    pub fn do_without(&self, problem: Diagnostic) -> Result<Diagnostic> {
        if self.required.is_empty() { Ok(problem.place("the link goes on without it")) } else { Err(problem.into()) }
    }

    fn names_of_optional(&self) -> Vec<String> {
        let mut names = self.optional.clone();
        names.extend(self.remark_options.as_ref().map(|_| "a record of LLVM's own remarks".to_owned()));
        names.extend(self.dwo_prefix.as_ref().map(|_| "split DWARF".to_owned()));
        names
    }

    fn missing(&self, program: &str, major: u32) -> Diagnostic {
        let wishes = if self.required.is_empty() { self.names_of_optional() } else { self.required.clone() };
        Diagnostic::new(format!("cannot find LLVM {major}'s {program}, which is needed for {}", wishes.join(", ")))
            .remedy(format!("install it (llvm-{major} on Debian, llvm on Fedora, llvm-tools in conda and rustup)"))
    }
}
