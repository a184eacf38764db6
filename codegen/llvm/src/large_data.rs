//! Applies a module's large-data threshold, which the C API leaves at zero.
//!
//! Under x86-64's medium and large code models, a variable up to that size stays in the ordinary sections and is reached
//! with 32-bit offsets. Other objects rely on that. Giving such a variable the small code model has the same effect.

use ingot_codegen::Partition;

/// As a variable's record numbers it.
const SMALL: u8 = 2;
/// As the module's flag numbers it. The large model comes next.
const MEDIUM: u64 = 3;
/// The linker defines these, and they may lie anywhere.
const LINKER_SYMBOLS: [&[u8]; 3] = [b"__start_", b"__stop_", b"__ehdr_start"];

pub fn mark_small_variables(partition: &mut Partition<'_>) {
    let context = partition.context;
    let flag = |key| partition.header.number_flag(context, key).unwrap_or(0);
    let threshold = flag("Large Data Threshold");
    if !partition.header.triple.starts_with("x86_64") || flag("Code Model") < MEDIUM || threshold == 0 {
        return;
    }
    for (_, global) in &mut partition.globals {
        let name = context.text(global.name);
        let is_linker_symbol = !global.is_definition() && LINKER_SYMBOLS.iter().any(|start| name.starts_with(start));
        // A section's name decides for the variables in it.
        let is_decided = is_linker_symbol || name.starts_with(b"llvm.") || !context.text(global.section).is_empty();
        let value_type = global.value_type;
        if let Some(variable) = global.variable_mut()
            && variable.code_model == 0
            && !is_decided
            && partition.layout.size(context, value_type).is_some_and(|size| (1..=threshold).contains(&size))
        {
            variable.code_model = SMALL;
        }
    }
}
