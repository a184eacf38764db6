//! Decides what is said of each global variable, and in which partition.
//!
//! A live variable's description goes with its storage. The others are *loose*: the compiler or the link has removed
//! them, and they are described by their value, or as optimized out. A loose variable goes where a debugger will look
//! for it: a function's static with every copy of the function, a piece of a split variable with the pieces that are
//! alive, and any other with the first partition that reaches its compile unit.
//!
//! From LLVM 23 on, a function's statics are among its retained nodes rather than in its unit's list. A partition lists
//! those that it describes in the unit all the same, and LLVM's reader moves them. LLVM then describes a static only
//! where its function has code, so a partition with such code also describes the statics that it imports.

use super::nodes::{enclosing_function, fingerprint, list, variable_of};
use super::values::{complete, constant_expressions, is_constant};
use crate::engine::Program;
use ingot_bitcode::ir::{Context, GlobalId, MdId, field};
use ingot_bitcode::stable::Fingerprint;
use rustc_hash::{FxHashMap, FxHashSet};
use std::sync::OnceLock;

pub struct Variables {
    modules: Vec<Module>,
    /// The module of each compile unit.
    unit_modules: FxHashMap<Fingerprint, u32>,
}

#[derive(Default)]
struct Module {
    live: Vec<GlobalId>,
    /// Stands for what has become of the module's variables. It is a sum, as the order of ids must not matter.
    state_hash: u64,
    /// Making it reads the module's metadata.
    index: OnceLock<Index>,
}

#[derive(Default)]
struct Index {
    /// The compile unit that lists each variable.
    units: FxHashMap<MdId, MdId>,
    loose: FxHashMap<MdId, LooseVariables>,
    /// The globals that hold each live variable or a piece of it, with their expressions.
    live: FxHashMap<MdId, Vec<(GlobalId, MdId)>>,
    /// As [`removed_values`] gives them.
    removed: FxHashMap<MdId, Vec<MdId>>,
}

/// Those of one compile unit.
#[derive(Default)]
pub struct LooseVariables {
    pub at_unit_scope: Vec<MdId>,
    /// A function or a variable, and what goes to each partition that reaches it.
    pub anchored: Vec<(MdId, MdId)>,
}

impl Variables {
    pub fn new(program: &Program<'_>) -> Self {
        let units_name = program.context.name("llvm.dbg.cu");
        let mut unit_modules = FxHashMap::default();
        let mut modules = Vec::new();
        for (number, source) in (0..).zip(&program.sources) {
            unit_modules
                .extend(source.header.named(units_name).iter().map(|&unit| (fingerprint(program, unit), number)));
            let mut module = Module::default();
            for removed in &source.removed_variables {
                let state = program.view().encoder().list(&removed.expressions).list(&removed.value).fingerprint();
                module.state_hash = module.state_hash.wrapping_add(state.0);
            }
            modules.push(module);
        }
        for id in program.live() {
            let attached = program.debug_attachments(id);
            if !attached.is_empty() && program.interface(id).initializer().is_some() {
                let module = &mut modules[program.origin(id).0 as usize];
                module.live.push(id);
                module.state_hash =
                    module.state_hash.wrapping_add(program.view().encoder().list(attached).fingerprint().0);
            }
        }
        Self { modules, unit_modules }
    }

    /// Changes whenever [`Self::loose`] might, though the unit's file is the same.
    pub fn state_hash(&self, unit: Fingerprint) -> Fingerprint {
        Fingerprint(self.unit_modules.get(&unit).map_or(0, |&module| self.modules[module as usize].state_hash))
    }

    /// The compile unit of a live variable's expression.
    pub fn unit(&self, program: &Program<'_>, module: u32, expression: MdId) -> Option<MdId> {
        let context = program.context;
        let variable = variable_of(context, expression)?;
        let of_function =
            || context.node(enclosing_function(context, context.node(variable)?)?)?.reference(field::SUBPROGRAM_UNIT);
        self.index(program, module).units.get(&variable).copied().or_else(of_function)
    }

    /// What goes with every copy of a function of `unit`, given the expressions among its retained nodes.
    pub fn loose_statics(&self, program: &Program<'_>, unit: MdId, retained: &[MdId]) -> Vec<MdId> {
        let Some(&module) = self.unit_modules.get(&fingerprint(program, unit)) else { return Vec::new() };
        let described = self.index(program, module).describe(program.context, retained);
        described.into_iter().flat_map(|(_, descriptions)| descriptions).collect()
    }

    /// The globals that hold the statics among a function's retained nodes, with their expressions.
    pub fn live_statics(&self, program: &Program<'_>, unit: MdId, retained: &[MdId]) -> Vec<(GlobalId, MdId)> {
        let Some(&module) = self.unit_modules.get(&fingerprint(program, unit)) else { return Vec::new() };
        let live = &self.index(program, module).live;
        let mut seen = FxHashSet::default();
        let variables = retained.iter().filter_map(|&expression| variable_of(program.context, expression));
        let distinct = variables.filter(|&variable| seen.insert(variable));
        distinct.filter_map(|variable| live.get(&variable)).flatten().copied().collect()
    }

    pub fn loose(&self, program: &Program<'_>, unit: MdId) -> Option<&LooseVariables> {
        self.index(program, *self.unit_modules.get(&fingerprint(program, unit))?).loose.get(&unit)
    }

    fn index(&self, program: &Program<'_>, module: u32) -> &Index {
        let Module { live, index, .. } = &self.modules[module as usize];
        index.get_or_init(|| Index::new(program, module, live))
    }
}

impl Index {
    /// A compiler that splits or narrows a variable attaches new expressions, and its unit still lists the old one. So
    /// the two are matched by their variable.
    fn new(program: &Program<'_>, module: u32, live: &[GlobalId]) -> Self {
        let context = program.context;
        let mut index = Self { removed: removed_values(program, module), ..Self::default() };
        for &id in live {
            for (_, node) in program.materialize(id).attachments {
                if let Some(variable) = variable_of(context, node) {
                    index.live.entry(variable).or_default().push((id, node));
                }
            }
        }
        for &unit in program.compile_units(module) {
            let mut loose = LooseVariables::default();
            let listed: Vec<MdId> = list(context, unit, field::UNIT_GLOBALS).collect();
            for (variable, descriptions) in index.describe(context, &listed) {
                if index.units.contains_key(&variable) {
                    continue;
                }
                index.units.insert(variable, unit);
                let function = context.node(variable).and_then(|node| enclosing_function(context, node));
                match function.or(index.live.contains_key(&variable).then_some(variable)) {
                    Some(anchor) => loose.anchored.extend(descriptions.into_iter().map(|it| (anchor, it))),
                    None => loose.at_unit_scope.extend(descriptions),
                }
            }
            index.loose.insert(unit, loose);
        }
        index
    }

    /// Each variable of some expressions, with what must be said of it apart from any storage.
    fn describe(&self, context: &Context, expressions: &[MdId]) -> Vec<(MdId, Vec<MdId>)> {
        let mut constants: FxHashMap<MdId, Vec<MdId>> = FxHashMap::default();
        for &listed in expressions.iter().filter(|&&listed| is_constant(context, listed)) {
            if let Some(variable) = variable_of(context, listed) {
                constants.entry(variable).or_default().push(listed);
            }
        }
        let mut seen = FxHashSet::default();
        let mut described = Vec::new();
        for &listed in expressions {
            let Some(variable) = variable_of(context, listed) else { continue };
            let Some(node) = context.node(variable) else { continue };
            if !seen.insert(variable) {
                continue;
            }
            let known = [constants.get(&variable), self.removed.get(&variable)];
            // An external variable that was neither kept nor removed has lost to another file's definition, and
            // nobody can ask for a string literal.
            let is_named_static = node.number(field::GLOBAL_VARIABLE_IS_LOCAL) != 0
                && node.reference(field::GLOBAL_VARIABLE_NAME).is_some();
            let descriptions = match known {
                [None, None] if self.live.contains_key(&variable) || !is_named_static => Vec::new(),
                [None, None] => vec![listed],
                _ => complete(context, listed, known.into_iter().flatten().flatten().copied().collect()),
            };
            described.push((variable, descriptions));
        }
        described
    }
}

/// For each variable that the link has removed in whole or in part, the expressions that give what is known of it.
fn removed_values(program: &Program<'_>, module: u32) -> FxHashMap<MdId, Vec<MdId>> {
    let context = program.context;
    let mut removed: Vec<_> = program.sources[module as usize].removed_variables.iter().collect();
    removed.sort_by_key(|removed| removed.position);
    let mut values: FxHashMap<MdId, Vec<MdId>> = FxHashMap::default();
    for removed in removed {
        for &attached in &removed.expressions {
            let expression = program.resolve_proxy((module, removed.position), attached);
            if let Some(variable) = variable_of(context, expression) {
                let known = constant_expressions(context, expression, &removed.value);
                values.entry(variable).or_default().extend(known.unwrap_or_default());
            }
        }
    }
    values
}
