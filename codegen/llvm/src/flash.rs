//! LLVM's options for Thumb code that is to be as small as it can be.
//!
//! Several passes of the back end pay no heed to `minsize`, and keep values in registers for longer to save time. Thumb has
//! eight registers that its short instructions can name, so that costs spills, moves and long instructions. The options
//! that stop them hold for a whole process, so a partition gets them only if all its code is `minsize`.

use crate::command_line;
use ingot_bitcode::ir::{Attr, Slot};
use ingot_codegen::Partition;

const OPTIONS: [&str; 8] = [
    "-pre-RA-sched=source",
    "-disable-machine-licm",
    "-disable-machine-cse",
    "-disable-constant-hoisting",
    "-split-spill-mode=size",
    "-disable-post-ra",
    "-tail-merge-size=2",
    "-apply-ext-tsp-for-size",
];

pub fn is_target(triple: &str) -> bool {
    triple.starts_with("thumb")
}

/// Functions that are not to be optimized have no say.
pub fn suits(partition: &Partition<'_>) -> bool {
    let mut attributes = partition.functions.iter().map(|facts| {
        let (_, function) = &partition.globals[facts.position];
        partition.context.attributes(function.attributes, Slot::Function)
    });
    is_target(&partition.header.triple)
        && attributes.clone().any(|it| it.has(Attr::MinSize))
        && attributes.all(|it| it.has_any(&[Attr::MinSize, Attr::OptimizeNone, Attr::Naked]))
}

/// The link's command line for LLVM, and then the options that it does not set itself.
pub fn command_line(given: &[String]) -> Vec<String> {
    let is_given = |option: &str| given.iter().any(|word| command_line::name(word) == command_line::name(option));
    let added = OPTIONS.into_iter().filter(|option| !is_given(option)).map(String::from);
    given.iter().cloned().chain(added).collect()
}
