//! Whether a case is valid IR, and whether the user's test finds it interesting.

use super::case::Case;
use super::options::Arguments;
use crate::output::Form;
use ingot_bitcode::ir::Context;
use ingot_bitcode::verify::verify_module;
use ingot_diagnostics::{Diagnostic, Reporter, Result};
use ingot_files::{ScratchFolder, cannot_write};
use ingot_llvm::Llvm;
use std::io::Write;
use std::path::PathBuf;
use std::process::{Command, Stdio};

pub struct Oracle<'a> {
    context: &'a Context,
    arguments: &'a Arguments,
    test: PathBuf,
    form: Form,
    scratch: ScratchFolder,
    /// Its verifier knows the rules of debug info and of each target, which Ingot's does not.
    llvm: Option<Llvm>,
}

impl<'a> Oracle<'a> {
    /// Fails unless the original case is interesting.
    pub fn new(context: &'a Context, arguments: &'a Arguments, form: Form, original: &Case) -> Result<Self> {
        let bitcode = original.encode(context, Form::Bitcode);
        let llvm =
            Llvm::load(None, original.module.header.dialect.major(), &["-disable-auto-upgrade-debug-info".into()]);
        let llvm = match llvm.and_then(|llvm| llvm.verify("the input", &bitcode).map(|()| llvm)) {
            Ok(llvm) => Some(llvm),
            Err(error) => {
                let mut warning = Diagnostic::new("only Ingot's own verifier will check what the test is given");
                for cause in &error.0 {
                    warning = warning.place(&cause.headline);
                }
                Reporter::default().warn(&warning);
                None
            }
        };
        // A bare name means a file here if there is one, and a command otherwise.
        let here = PathBuf::from(".").join(&arguments.test);
        let test = if here.is_file() { here } else { arguments.test.clone() };
        let scratch = ScratchFolder::new().map_err(|error| cannot_write(&std::env::temp_dir(), &error))?;
        let oracle = Self { context, arguments, test, form, scratch, llvm };
        if oracle.is_interesting(original, &bitcode)? {
            return Ok(oracle);
        }
        let problem = Diagnostic::new(format!("{} does not find the input interesting", arguments.test.display()));
        Err(problem.remedy("the test must exit with 0 for a module that shows the problem").into())
    }

    pub fn valid_bitcode(&self, case: &Case) -> Option<Vec<u8>> {
        verify_module(self.context, &case.module).ok()?;
        let bitcode = case.encode(self.context, Form::Bitcode);
        self.llvm.as_ref().is_none_or(|llvm| llvm.verify("a candidate", &bitcode).is_ok()).then_some(bitcode)
    }

    pub fn is_interesting(&self, case: &Case, bitcode: &[u8]) -> Result<bool> {
        let run = || {
            // Tests often write files beside the one that they are given.
            let folder = tempfile::tempdir_in(self.scratch.path())?;
            let path = folder.path().join("candidate").with_extension(self.form.extension());
            let text = (self.form == Form::Text).then(|| case.encode(self.context, Form::Text));
            std::fs::File::create(&path)?.write_all(text.as_deref().unwrap_or(bitcode))?;
            let mut command = Command::new(&self.test);
            command.args(&self.arguments.test_arg).arg(path).env("INGOT_PASSES", case.passes.join(","));
            command.stdin(Stdio::null()).stdout(Stdio::null()).stderr(Stdio::null()).status()
        };
        let cannot_run = |error| {
            let problem = Diagnostic::new(format!("cannot run {}: {error}", self.arguments.test.display()));
            problem.remedy("a script must be executable, and start with a #! line")
        };
        Ok(run().map_err(cannot_run)?.success())
    }
}
