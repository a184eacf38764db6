//! Variables that are never changed become constants; stores to those that are never read go away.

use super::variable_uses::{Usage, VariableUses};
use crate::engine::{Definition, Program, Transform, View};
use crate::session::Session;
use ingot_bitcode::encodable;
use ingot_bitcode::ir::{ConstKind, GlobalId, InstId, Replacements, UnnamedAddr};

/// A larger variable of zeros stays in `.bss`, where it takes no room in the file.
const MAX_CONSTANT_ZEROS: u64 = 16;

pub fn optimize_variables(program: &mut Program<'_>, session: &mut Session<'_>) {
    let users: Vec<GlobalId> = program.live().collect();
    let (uses, usage) = VariableUses::of_all(program, &users);
    let mut needs_no_writes = vec![false; program.len()];
    for id in users.iter().copied() {
        let usage = usage[id.index()];
        let global = program.interface(id);
        let Some(variable) = global.variable().filter(|variable| !variable.externally_initialized) else { continue };
        if usage == Usage::ESCAPED || !program.is_closed(id) || !program.context.text(global.section).is_empty() {
            continue;
        }
        let is_zeros = variable
            .initializer
            .is_some_and(|value| matches!(program.context.constant(value).kind, ConstKind::Zero | ConstKind::Undef));
        let stays_in_bss =
            is_zeros && program.layout.size(program.context, global.value_type) > Some(MAX_CONSTANT_ZEROS);
        if usage & Usage::COMPARED == 0 {
            program.interface_mut(id).unnamed_addr = UnnamedAddr::Global;
        }
        let unchanged = usage & Usage::CHANGED == 0;
        let unread = usage & (Usage::READ | Usage::NEEDED_WRITE) == 0;
        if program.facts(id).immutable || !(unchanged || unread) || !session.may_change(program, id) {
            continue;
        }
        needs_no_writes[id.index()] = true;
        if !unchanged {
            program.describe_as_optimized_out(id);
        }
        program.facts_mut(id).immutable = true;
        program.untracked_mut(id).is_dirty = true;
        if let Some(variable) = program.interface_mut(id).variable_mut() {
            variable.constant = !stays_in_bss;
        }
        let (counter, what) =
            if unchanged { ("variables made constant", "constant") } else { ("variables never read", "unread") };
        session.note_change(program, id, counter, "Variable", || format!("found {} {what}", program.display_name(id)));
    }
    program.transform_all(&users, |_, id| {
        let writes = &uses[users.binary_search(&id).ok()?].writes;
        let useless = writes.iter().filter(|(_, variable)| needs_no_writes[variable.index()]);
        let writes: Vec<InstId> = useless.map(|&(write, _)| write).collect();
        (!writes.is_empty()).then_some(DeleteWrites { writes })
    });
}

struct DeleteWrites {
    writes: Vec<InstId>,
}

encodable!(struct DeleteWrites { writes });

impl Transform for DeleteWrites {
    type Report = ();
    const DEPENDS_ON_ID_ORDER: bool = false;

    fn run(&self, _: &View<'_>, _: GlobalId, function: &mut Definition) -> Option<()> {
        let body = function.body_mut();
        let mut replacements = Replacements::new(body);
        for &write in &self.writes {
            replacements.delete(write);
        }
        replacements.apply(body);
        Some(())
    }
}
