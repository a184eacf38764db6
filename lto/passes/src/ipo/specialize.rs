//! Gives a function a clone for each callback that its callers pass, so that the clone calls it directly.
//!
//! It is not in the standard pipeline.

use crate::engine::{Analysis, Code, Definition, Program, Transform, View};
use crate::scalar;
use crate::session::Session;
use ingot_bitcode::encodable;
use ingot_bitcode::ir::{Attr, GlobalId, InstId, Slot, Value};
use rustc_hash::FxHashMap;

/// The most instructions that a function to clone may have.
const MAX_LENGTH: u32 = 200;

pub fn specialize_functions(program: &mut Program<'_>, session: &mut Session<'_>) {
    let mut callers = program.functions();
    callers.retain(|&id| program.is_transparent(id));
    let sites = program.analyze_all(&callers, |_| FindCallbacks);
    let mut clones: FxHashMap<Binding, Option<GlobalId>> = FxHashMap::default();
    let mut redirected: FxHashMap<GlobalId, Vec<(InstId, GlobalId)>> = FxHashMap::default();
    for (&caller, sites) in callers.iter().zip(sites) {
        for (call, binding) in sites {
            if let Some(clone) = *clones.entry(binding).or_insert_with(|| add_clone(program, session, binding)) {
                redirected.entry(caller).or_default().push((call, clone));
            }
        }
    }
    program.transform_all(&callers, |_, id| Some(Redirect { calls: redirected.get(&id)?.clone() }));
}

fn add_clone(program: &mut Program<'_>, session: &mut Session<'_>, binding: Binding) -> Option<GlobalId> {
    if program.summary(binding.function)?.length > MAX_LENGTH {
        return None;
    }
    let (clone, ()) = program.derive(binding.function, binding)?;
    if !session.may_change(program, binding.function) {
        return None;
    }
    session.note("functions specialized", || {
        format!("specialized {} for {}", program.display_name(binding.function), program.display_name(binding.callback))
    });
    Some(program.add_function(clone, "specialized"))
}

/// Finds the calls that pass a function to a function.
struct FindCallbacks;

encodable!(struct FindCallbacks);

impl Analysis for FindCallbacks {
    type Output = Vec<(InstId, Binding)>;

    fn run(&self, view: &View<'_>, _: GlobalId, code: &Code) -> Self::Output {
        let body = &*code.body;
        let mut sites = Vec::new();
        for &call in &code.calls {
            let Some(function) = view.callee(body, call).filter(|&callee| view.has_exact_body(callee)) else {
                continue;
            };
            let binding = (0..).zip(body.arguments(call)).find_map(|(parameter, &argument)| {
                let callback = view.as_global(argument).filter(|&id| view.interface(id).function().is_some())?;
                let is_copied =
                    view.call_attributes(body, call, Slot::Parameter(parameter)).any(|set| set.has(Attr::ByVal));
                let can_move = view.is_portable(view.address(callback));
                (can_move && !is_copied).then_some(Binding { function, parameter, callback })
            });
            if let Some(binding) = binding {
                sites.push((call, binding));
            }
        }
        sites
    }
}

/// As a transform, it puts the callback in the place of the parameter, if the function calls that.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
struct Binding {
    function: GlobalId,
    parameter: u32,
    callback: GlobalId,
}

encodable!(struct Binding { function, parameter, callback });

impl Transform for Binding {
    type Report = ();

    fn run(&self, view: &View<'_>, id: GlobalId, function: &mut Definition) -> Option<()> {
        let code = view.code(id)?;
        let parameter = Value::Argument(self.parameter);
        let mut calls = code.calls.iter().filter(|&&call| code.body.operands(call)[0] == parameter).peekable();
        // A direct call may not ask for its callee to be authenticated.
        let authenticates = Value::Bundle(view.context.name("ptrauth"));
        if calls.peek().is_none() || calls.any(|&call| code.body.operands(call).contains(&authenticates)) {
            return None;
        }
        // What the function reached through the argument, it now reaches by name.
        function.attributes = view.context.without_attributes(function.attributes, Slot::Function, &[Attr::Memory]);
        for operand in function.body_mut().all_operands_mut() {
            if *operand == parameter {
                *operand = view.address(self.callback).into();
            }
        }
        scalar::simplify(view, function);
        Some(())
    }
}

struct Redirect {
    /// Each call and its new callee.
    calls: Vec<(InstId, GlobalId)>,
}

encodable!(struct Redirect { calls });

impl Transform for Redirect {
    type Report = ();

    fn run(&self, view: &View<'_>, _: GlobalId, function: &mut Definition) -> Option<()> {
        let body = function.body_mut();
        for &(id, clone) in &self.calls {
            body.operands_mut(id)[0] = view.address(clone).into();
            if let Some(call) = body[id].op.call_mut() {
                call.attributes = view.context.without_attributes(call.attributes, Slot::Function, &[Attr::Memory]);
            }
        }
        Some(())
    }
}
