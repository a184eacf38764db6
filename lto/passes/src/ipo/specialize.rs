//! Gives a function a clone for each constant that busy calls pass it, where the clone gains much by it: a callback that it
//! can call directly, or a number that decides much of its code.
//!
//! A clone may hand its callback on, to another function or to the original of itself. So the clones of one round are the
//! callers of the next, and since each binding has one clone, a recursive function's clone comes to call itself.

use crate::analysis::{Frequencies, body_size, function_size};
use crate::engine::{Analysis, Code, Definition, Program, Transform, View};
use crate::scalar;
use crate::session::Session;
use ingot_bitcode::encodable;
use ingot_bitcode::ir::{Attr, BinaryOp, ConstId, GlobalId, InstId, Name, Op, Slot, Value};
use ingot_codegen::{Heat, Level};
use rayon::prelude::*;
use rustc_hash::FxHashMap;

const MAX_SIZE: u32 = 600;
/// How often a callback must be expected to run for each entry into the program, and how often a call with a number.
const MIN_CALLBACK_RUNS: f32 = 2.0;
const MIN_RUNS: f32 = 256.0;
const MAX_CLONES: usize = 4;
/// It also bounds how far a callback is followed.
const MAX_ROUNDS: usize = 3;

pub fn specialize_functions(program: &mut Program<'_>, session: &mut Session<'_>) {
    if matches!(session.config.level, Level::O1 | Level::Os) {
        return;
    }
    session.ensure_heat(program);
    let mut callers = program.functions();
    callers.retain(|&id| is_for_speed(program, id) && may_have_bindings(program, id));
    callers.sort_by_key(|&id| program.origin(id));
    let mut clones = Clones::default();
    for _ in 0..MAX_ROUNDS {
        let sites = program.analyze_all(&callers, |_| FindBindings);
        let sites: Vec<Vec<Site>> = callers
            .par_iter()
            .zip(sites)
            .map(|(&caller, sites)| sites.into_iter().filter(|site| is_promising(program, caller, site)).collect())
            .collect();
        let mut redirected: FxHashMap<GlobalId, Vec<(InstId, GlobalId)>> = FxHashMap::default();
        for (&caller, sites) in callers.iter().zip(sites) {
            for calls in sites.chunk_by(|a, b| a.call == b.call) {
                if let Some(clone) = calls.iter().find_map(|site| clones.get(program, session, site.binding)) {
                    redirected.entry(caller).or_default().push((calls[0].call, clone));
                }
            }
        }
        program.transform_all(&callers, |_, id| Some(Redirect { calls: redirected.get(&id)?.clone() }));
        callers = std::mem::take(&mut clones.new);
    }
}

fn is_for_speed(program: &Program<'_>, id: GlobalId) -> bool {
    program.is_transparent(id)
        && program.facts(id).heat >= Heat::Once
        && !program.function_attributes(id).has(Attr::OptimizeForSize)
}

fn may_have_bindings(program: &Program<'_>, id: GlobalId) -> bool {
    let is_function = |&used: &GlobalId| program.interface(used).function().is_some();
    program.summary(id).is_some_and(|summary| summary.addressed.iter().any(is_function))
        || program.callees(id).any(|callee| program.untracked(callee).activity >= MIN_RUNS)
}

fn is_promising(program: &Program<'_>, caller: GlobalId, site: &Site) -> bool {
    let Binding { function, parameter, value } = site.binding;
    if !can_be_cloned(program, function) {
        return false;
    }
    let runs = site.intensity * program.untracked(caller).activity.max(1.0);
    match program.context.as_global(value) {
        Some(_) => runs * calls_of_parameter(program, function, parameter, MAX_ROUNDS) >= MIN_CALLBACK_RUNS,
        None => runs >= MIN_RUNS,
    }
}

fn can_be_cloned(program: &Program<'_>, id: GlobalId) -> bool {
    is_for_speed(program, id) && function_size(program, id) <= Some(MAX_SIZE)
}

/// How often a function calls one of its parameters, or has it called.
fn calls_of_parameter(program: &Program<'_>, function: GlobalId, parameter: u32, depth: usize) -> f32 {
    let mut count = 0.0;
    for (receiver, intensity) in program.analyze(function, &FindCallbackUses { parameter }).unwrap_or_default() {
        count += intensity
            * match receiver {
                None => 1.0,
                // Recursion is a loop.
                Some((callee, _)) if callee == function => 8.0,
                Some((callee, index)) if depth > 1 && can_be_cloned(program, callee) => {
                    calls_of_parameter(program, callee, index, depth - 1)
                }
                Some(_) => 0.0,
            };
    }
    count
}

#[derive(Default)]
struct Clones {
    made: FxHashMap<Binding, Option<GlobalId>>,
    counts: FxHashMap<GlobalId, usize>,
    /// Those whose own calls have not been looked at.
    new: Vec<GlobalId>,
}

impl Clones {
    fn get(&mut self, program: &mut Program<'_>, session: &mut Session<'_>, binding: Binding) -> Option<GlobalId> {
        if let Some(&known) = self.made.get(&binding) {
            return known;
        }
        let count = self.counts.entry(binding.function).or_default();
        let clone = if *count < MAX_CLONES { add_clone(program, session, binding) } else { None };
        *count += usize::from(clone.is_some());
        self.new.extend(clone);
        self.made.insert(binding, clone);
        clone
    }
}

fn add_clone(program: &mut Program<'_>, session: &mut Session<'_>, binding: Binding) -> Option<GlobalId> {
    let parent = binding.function;
    let (clone, ()) = program.derive(parent, binding)?;
    if !session.may_change(program, parent) {
        return None;
    }
    session.note_change(program, parent, "functions specialized", "Specialized", || {
        let value = match program.context.as_global(binding.value) {
            Some(callback) => program.display_name(callback),
            None => program.context.as_signed(binding.value).unwrap_or_default().to_string(),
        };
        format!("specialized {} for {value}", program.display_name(parent))
    });
    let clone = program.add_function(clone, "specialized");
    // Its branch weights mean nothing without a count, and its parent's is the best guess.
    let count = program.interface(parent).attachment(Name::PROF);
    program.interface_mut(clone).attachments.extend(count.map(|count| (Name::PROF, count)));
    program.untracked_mut(clone).activity = program.untracked(parent).activity;
    Some(clone)
}

/// Finds the calls that pass a function or a number to a function.
struct FindBindings;

struct Site {
    call: InstId,
    binding: Binding,
    intensity: f32,
}

encodable!(struct FindBindings);
encodable!(struct Site { call, binding, intensity });

impl Analysis for FindBindings {
    type Output = Vec<Site>;
    const DEPENDS_ON_ID_ORDER: bool = false;

    fn run(&self, view: &View<'_>, _: GlobalId, code: &Code) -> Vec<Site> {
        let body = &*code.body;
        let mut sites = Vec::new();
        for (call, intensity) in Frequencies::of_warm_calls(view, code) {
            let Some(function) = view.callee(body, call).filter(|&it| view.has_exact_body(it)) else { continue };
            let fixed = view.parameters(function).map_or(0, <[_]>::len) as u32;
            for (parameter, &argument) in (0..fixed).zip(body.arguments(call)) {
                let Some(value) = argument.as_constant().filter(|&it| can_be_bound(view, it)) else { continue };
                let mut attributes = view.call_attributes(body, call, Slot::Parameter(parameter));
                if !attributes.any(|set| set.has(Attr::ByVal)) {
                    sites.push(Site { call, binding: Binding { function, parameter, value }, intensity });
                }
            }
        }
        sites
    }
}

fn can_be_bound(view: &View<'_>, value: ConstId) -> bool {
    match view.context.as_global(value) {
        Some(id) => view.interface(id).has_body() && view.is_portable(value),
        None => view.context.as_int(value).is_some(),
    }
}

/// Finds the calls of a parameter, and the calls that pass it on.
struct FindCallbackUses {
    parameter: u32,
}

encodable!(struct FindCallbackUses { parameter });

impl Analysis for FindCallbackUses {
    /// For each, the function and parameter that receive it unless it is the callee, and the call's intensity.
    type Output = Vec<(Option<(GlobalId, u32)>, f32)>;
    const DEPENDS_ON_ID_ORDER: bool = false;

    fn run(&self, view: &View<'_>, _: GlobalId, code: &Code) -> Self::Output {
        let body = &*code.body;
        let parameter = Value::Argument(self.parameter);
        let mut uses = Vec::new();
        let mut receivers = Vec::new();
        for (call, intensity) in Frequencies::of_warm_calls(view, code) {
            if body.operands(call)[0] == parameter {
                uses.push((None, intensity));
            } else if let Some(callee) = view.callee(body, call).filter(|&it| view.has_exact_body(it))
                && let Some(index) = body.arguments(call).iter().position(|&it| it == parameter)
                && receivers.len() < MAX_CLONES
                && !receivers.contains(&callee)
            {
                receivers.push(callee);
                uses.push((Some((callee, index as u32)), intensity));
            }
        }
        uses
    }
}

/// As a transform, it puts the value in the place of the parameter, if that is worth a clone.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
struct Binding {
    function: GlobalId,
    parameter: u32,
    value: ConstId,
}

encodable!(struct Binding { function, parameter, value });

impl Transform for Binding {
    type Report = ();
    const DEPENDS_ON_ID_ORDER: bool = false;

    fn run(&self, view: &View<'_>, id: GlobalId, function: &mut Definition) -> Option<()> {
        let code = view.code(id)?;
        let old = &*code.body;
        let parameter = Value::Argument(self.parameter);
        // A direct call may not ask for its callee to be authenticated.
        let authenticates = Value::Bundle(view.context.name("ptrauth"));
        let mut calls = code.calls.iter().filter(|&&call| old.operands(call)[0] == parameter);
        if calls.any(|&call| old.operands(call).contains(&authenticates)) {
            return None;
        }
        let is_callback = view.context.as_global(self.value).is_some();
        if !is_callback && !code.cfg.has_cycle() {
            return None;
        }
        if is_callback {
            // What the function reached through the argument, it now reaches by name.
            function.attributes = view.context.without_attributes(function.attributes, Slot::Function, &[Attr::Memory]);
        }
        for operand in function.body_mut().all_operands_mut() {
            if *operand == parameter {
                *operand = self.value.into();
            }
        }
        scalar::simplify(view, function);
        let divides = old.inst_ids().any(|id| {
            use BinaryOp::{SDiv, SRem, UDiv, URem};
            matches!(old[id].op, Op::Binary(SDiv | UDiv | SRem | URem, _)) && old.operands(id)[1] == parameter
        });
        let shrinks_much = 10 * body_size(view, &function.body) <= 7 * body_size(view, old);
        (is_callback || divides || shrinks_much).then_some(())
    }
}

struct Redirect {
    /// Each call and its new callee.
    calls: Vec<(InstId, GlobalId)>,
}

encodable!(struct Redirect { calls });

impl Transform for Redirect {
    type Report = ();
    const DEPENDS_ON_ID_ORDER: bool = false;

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
