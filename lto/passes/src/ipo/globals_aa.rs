//! Tells the code generator which variables no pointer can reach.
//!
//! LLVM finds that out for a file's statics, but a partition shares its variables with others. So the accesses that name
//! such a variable go into one alias scope, and all other accesses are marked as staying out of it. A loop that stores
//! through a pointer can then keep the variable in a register, and be vectorized.
//!
//! The marks are true only while no pointer to those variables exists, so this pass comes last.

use super::variable_uses::{Usage, VariableUses};
use crate::analysis::strip_offsets;
use crate::engine::{Code, Definition, Program, Transform, View};
use crate::session::Session;
use ingot_bitcode::analysis::LoopTree;
use ingot_bitcode::encodable;
use ingot_bitcode::ir::{Body, GlobalId, InstId, Name, Op, Value};
use ingot_codegen::Heat;

pub fn mark_unaliased_variables(program: &mut Program<'_>, session: &mut Session<'_>) {
    let users: Vec<GlobalId> = program.live().collect();
    let (_, usage) = VariableUses::of_all(program, &users);
    let is_unaliased = |program: &Program<'_>, id: GlobalId| {
        let global = program.interface(id);
        global.variable().is_some_and(|variable| !variable.externally_initialized)
            && global.section == Name::EMPTY
            && program.is_closed(id)
            && !program.facts(id).immutable
            && usage[id.index()] & (Usage::COMPARED | Usage::LENT) == 0
    };
    let mut functions = program.functions();
    functions.retain(|&id| program.is_transparent(id) && program.facts(id).heat >= Heat::Once);
    let changed = session.transform(program, &functions, |program, id| {
        let mut variables = program.summary(id)?.addressed.clone();
        variables.retain(|&variable| is_unaliased(program, variable));
        (!variables.is_empty()).then_some(MarkAccesses { variables })
    });
    for (id, ()) in changed {
        program.facts_mut(id).modified = true;
        session.note("functions told of unaliased variables", || {
            format!("kept the pointers of {} apart from its variables", program.display_name(id))
        });
    }
}

struct MarkAccesses {
    /// In order of id.
    variables: Vec<GlobalId>,
}

encodable!(struct MarkAccesses { variables });

#[derive(Clone, Copy, PartialEq)]
enum Target {
    Unaliased,
    /// A stack slot or another global, which LLVM tells apart by itself.
    Named,
    Unknown,
}

impl MarkAccesses {
    /// `None` unless the instruction is a plain load or store.
    fn target_of(&self, view: &View<'_>, body: &Body, id: InstId) -> Option<Target> {
        let (Op::Load(access) | Op::Store(access)) = body[id].op else { return None };
        if !access.is_plain() {
            return None;
        }
        let base = strip_offsets(view, body, body.operands(id)[0]);
        Some(match base {
            Value::Constant(_) => match view.as_global(base) {
                Some(global) if self.variables.binary_search(&global).is_ok() => Target::Unaliased,
                _ => Target::Named,
            },
            // The search for the base has given up, or the address is that of a thread's own variable.
            Value::Inst(id) if matches!(body[id].op, Op::Gep { .. }) || view.intrinsic(body, id).is_some() => {
                return None;
            }
            Value::Inst(id) if matches!(body[id].op, Op::Alloca { .. }) => Target::Named,
            _ => Target::Unknown,
        })
    }

    /// Whether some loop has both kinds of access, and one of them is a store.
    fn can_gain(&self, view: &View<'_>, Code { body, cfg, .. }: &Code) -> bool {
        let loops = LoopTree::new(cfg);
        loops.ids().filter(|&id| loops[id].depth == 1).any(|id| {
            let mut has_variable = false;
            let mut has_pointer = false;
            let mut has_store = false;
            for &id in loops.blocks(id).iter().flat_map(|&block| &body[block].insts) {
                let Some(target) = self.target_of(view, body, id).filter(|&it| it != Target::Named) else { continue };
                has_variable |= target == Target::Unaliased;
                has_pointer |= target == Target::Unknown;
                has_store |= matches!(body[id].op, Op::Store(_));
            }
            has_variable && has_pointer && has_store
        })
    }
}

impl Transform for MarkAccesses {
    type Report = ();
    const DEPENDS_ON_ID_ORDER: bool = false;

    fn run(&self, view: &View<'_>, id: GlobalId, function: &mut Definition) -> Option<()> {
        let context = view.context;
        let code = view.code(id)?;
        if !self.can_gain(view, code) {
            return None;
        }
        let domain = context.tuple([context.string_metadata("ingot.variables")]);
        let scope = context.tuple([context.string_metadata("ingot.unaliased"), domain]);
        let body = function.body_mut();
        for id in code.body.inst_ids() {
            let kind = match self.target_of(view, body, id) {
                Some(Target::Unaliased) => Name::ALIAS_SCOPE,
                Some(Target::Unknown) => Name::NO_ALIAS,
                _ => continue,
            };
            let known = body.attachment(id, kind).into_iter().flat_map(|list| context.tuple_operands(list));
            let scopes = context.tuple(known.filter(|&other| other != scope).chain([scope]));
            body.set_attachment(id, kind, Some(scopes));
        }
        Some(())
    }
}
