//! Refuses code that needs an executable stack when the output will not have one, since it would crash at run time.

use super::Program;
use super::loaded_object::LoadedObject;
use ingot_diagnostics::{Diagnostic, Error, Result};
use object::elf;
use rayon::prelude::*;

/// `-z noexecstack` is no excuse, since rustc and many build systems pass it unasked. `-r` hands the request on.
pub fn check_executable_stack(program: &Program<'_>) -> Result<()> {
    if program.options.executable_stack || program.options.relocatable || program.options.is_replay {
        return Ok(());
    }
    let errors = program.objects.par_iter().filter(|object| asks_for_execution(program, object)).map(|object| {
        let name = program.resolved.files[object.file].name();
        Diagnostic::new(format!("{name} needs an executable stack"))
            .remedy("link with -z execstack; if it runs no code on the stack, rebuild it with -Wa,--noexecstack")
    });
    Error::unless_empty(errors.collect())
}

/// An object without the note asks for nothing: it is nearly always assembly whose author left the note out.
fn asks_for_execution(program: &Program<'_>, object: &LoadedObject<'_>) -> bool {
    let mut sections = object.sections().map(|id| &program.sections[id]);
    sections.any(|section| section.has(elf::SHF_EXECINSTR) && section.name == b".note.GNU-stack")
}
