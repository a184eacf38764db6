//! Withdraws the attributes that a compiler inferred and that are not true of the code that will run.
//!
//! A compiler sees one file. It takes each definition there for the one that runs, each library function for the C
//! library's, and each declaration at its word. Without LTO, what it infers from that never leaves the file. Here the
//! attributes of a definition reach every caller, so they must first be checked against resolution:
//!
//! 1. Each symbol's attributes get a [`Validity`], from how the link bound it.
//! 2. A function that uses a symbol with invalid ones is *tainted*, since its own were inferred from those. So
//!    are its callers in the same file, and theirs. Other files saw only their own declarations.
//! 3. Both kinds of function lose their promises. Inference later gives back all that it can prove.
//!
//! `nounwind` may be false for one more reason. A file compiled without exceptions puts it on every function and call,
//! yet `pthread_exit`, cancellation and exceptions from callbacks do unwind through such frames, to clean-ups beyond
//! them.
//!
//! The invariant afterwards: an attribute of a global holds for every use in the program.

use super::declarations::is_abi_table;
use super::library_names::LibraryNames;
use super::linker::Linker;
use crate::analysis::{Memory, without_all_promises, without_promises};
use crate::engine::{Definition, Program, Transform, View};
use ingot_bitcode::ir::{Adjacency, Attr, Attribute, AttrsId, Context, GlobalId, Slot};
use ingot_bitcode::symtab::{is_allocation_function, is_library_function};
use rayon::prelude::*;

/// The functions that LLVM takes to be `nounwind`, though a thread may be cancelled while it waits in one.
const CANCELLATION_POINTS: &str = "
    fclose fflush fgetc fgets fopen fopen64 fprintf fputc fputs fread fscanf fwrite getc getchar gets pclose perror popen
    printf putc putchar puts scanf vfprintf vfscanf vprintf vscanf __isoc99_scanf _IO_getc _IO_putc fgetc_unlocked
    fgets_unlocked fputc_unlocked fputs_unlocked fread_unlocked fwrite_unlocked getc_unlocked getchar_unlocked
    putc_unlocked putchar_unlocked";

/// Whether a symbol's attributes can be relied on, or why not.
#[derive(Clone, Copy, PartialEq)]
enum Validity {
    Valid,
    /// Another definition may take its place at run time, or in a later link.
    Interposable,
    /// Its attributes are right, but some file saw others: those of a definition that lost, or a false `const`.
    Misdescribed,
    /// One of the [`CANCELLATION_POINTS`].
    Cancellable,
    /// Calls reach other code than any compiler had in mind: a wrapper, or the program's own `malloc`.
    Replaced,
}

/// Which calls of one function lose what.
#[derive(Default)]
struct WeakenCalls {
    /// All lose `nounwind`.
    all_unwind: bool,
    /// The callees whose calls do, in order of id.
    unwinding: Vec<GlobalId>,
    /// Those whose calls lose every promise, in order of id.
    replaced: Vec<GlobalId>,
}

ingot_bitcode::encodable!(struct WeakenCalls { all_unwind, unwinding, replaced });

struct AttributeFixer<'a> {
    program: &'a Program<'a>,
    validities: Vec<Validity>,
    tainted: Vec<bool>,
    /// For each module, whether it shows a sign of having been compiled with exceptions.
    handles_exceptions: Vec<bool>,
    /// Without this, no function of the program has anything to do while the stack unwinds.
    unwinding_matters: bool,
    library_names: LibraryNames,
}

impl Linker<'_, '_> {
    pub(super) fn withdraw_false_promises(&self, program: &mut Program<'_>) {
        let ids = (0..program.len()).into_par_iter().map(GlobalId::new);
        let mut validities: Vec<Validity> = ids.clone().map(|id| self.validity(program, id)).collect();
        invalidate_other_allocators(program, &mut validities);
        let library_names = LibraryNames::new(program);
        for id in self.isolate_hooked_intrinsics(program) {
            validities[id.index()] = Validity::Misdescribed;
        }
        let functions = program.functions();
        let handles_exceptions: Vec<bool> =
            self.units.par_iter().map(|unit| unit.outline.handles_exceptions()).collect();
        let may_unwind = |&id: &GlobalId| !program.function_attributes(id).has(Attr::NoUnwind);
        let unwinding_matters = handles_exceptions.contains(&true) || functions.iter().any(may_unwind);
        if handles_exceptions.contains(&true) {
            self.invalidate_cancellation_points(program, &mut validities);
        }
        let tainted = find_tainted(program, &functions, &validities);
        let fixer =
            AttributeFixer { program, validities, tainted, handles_exceptions, unwinding_matters, library_names };
        let is_function = |&id: &GlobalId| {
            program.facts(id).live
                && program.facts(id).intrinsic.is_none()
                && program.interface(id).function().is_some()
        };
        let lists: Vec<_> = ids.filter(is_function).map(|id| (id, fixer.attributes(id))).collect();
        let weakened = functions.par_iter().filter_map(|&id| Some((id, program.transform(id, fixer.calls(id)?)?)));
        for (id, (revision, ())) in weakened.collect::<Vec<_>>() {
            program.install(id, revision);
        }
        for (id, list) in lists {
            if list != program.interface(id).attributes {
                program.interface_mut(id).attributes = list;
            }
        }
    }

    fn invalidate_cancellation_points(&self, program: &Program<'_>, validities: &mut [Validity]) {
        // Mach-O's names have a prefix and are not found, which is right: cancellation runs no destructors there.
        for id in CANCELLATION_POINTS.split_whitespace().filter_map(|name| self.symbols.find(name.as_bytes())) {
            if program.facts(id).live && validities[id.index()] == Validity::Valid {
                validities[id.index()] = Validity::Cancellable;
            }
        }
    }

    fn validity(&self, program: &Program<'_>, id: GlobalId) -> Validity {
        let global = program.interface(id);
        let facts = program.facts(id);
        let entry = self.entry(id);
        if !facts.live || facts.was_local || facts.intrinsic.is_some() {
            return Validity::Valid;
        }
        let name = self.context.text(global.name);
        if self.context.signature(global.value_type).is_none() {
            let is_constant = entry.defined && global.variable().is_some_and(|variable| variable.constant);
            let is_false = entry.is_declared_constant && !is_constant && !is_abi_table(name);
            return if is_false { Validity::Misdescribed } else { Validity::Valid };
        }
        if entry.resolution.redefined || entry.is_rebound || entry.defined && is_library_function(name) {
            Validity::Replaced
        } else if entry.defined && !facts.exact && !global.linkage.is_odr() {
            if entry.has_lost_definition { Validity::Replaced } else { Validity::Interposable }
        } else if entry.has_lost_definition {
            Validity::Misdescribed
        } else {
            Validity::Valid
        }
    }
}

/// The library's `operator new[]` and `strdup` lead to whichever allocator the program has.
fn invalidate_other_allocators(program: &Program<'_>, validities: &mut [Validity]) {
    let allocates = |id: GlobalId| is_allocation_function(program.name(id));
    if program.live().any(|id| validities[id.index()] == Validity::Replaced && allocates(id)) {
        for id in program.live().filter(|&id| !program.interface(id).is_definition() && allocates(id)) {
            validities[id.index()] = Validity::Replaced;
        }
    }
}

fn find_tainted(program: &Program<'_>, functions: &[GlobalId], validities: &[Validity]) -> Vec<bool> {
    let share_file = |a: GlobalId, b: GlobalId| program.origin(a).0 == program.origin(b).0;
    let callees = |id| program.summary(id).into_iter().flat_map(|summary| &summary.edges).map(|edge| edge.id);
    let is_misled = |&user: &GlobalId| {
        let misleads = |callee: GlobalId| match validities[callee.index()] {
            Validity::Valid => false,
            Validity::Interposable => share_file(user, callee),
            Validity::Misdescribed | Validity::Cancellable | Validity::Replaced => true,
        };
        let mut addressed = program.summary(user).into_iter().flat_map(|summary| &summary.addressed);
        callees(user).any(misleads) || addressed.any(|id| validities[id.index()] == Validity::Misdescribed)
    };
    let mut tainted = vec![false; program.len()];
    let mut pending: Vec<GlobalId> = functions.par_iter().copied().filter(is_misled).collect();
    let mut has_taint = vec![false; program.sources.len()];
    for &id in &pending {
        has_taint[program.origin(id).0 as usize] = true;
    }
    let mut calls = Vec::new();
    for &caller in functions.iter().filter(|&&id| has_taint[program.origin(id).0 as usize]) {
        let own = callees(caller).filter(|&callee| share_file(caller, callee));
        calls.extend(own.map(|callee| (callee.index() as u32, caller)));
    }
    let callers = Adjacency::new(program.len(), &calls);
    while let Some(id) = pending.pop() {
        if !tainted[id.index()] {
            tainted[id.index()] = true;
            pending.extend(callers.of(id.index()));
        }
    }
    tainted
}

impl AttributeFixer<'_> {
    /// Whether the function's `nounwind` may say only that its file has no exceptions. Without an unwind table it is
    /// true all the same, as the unwinder stops there.
    fn is_blind_to_unwinding(&self, id: GlobalId) -> bool {
        let attributes = self.program.function_attributes(id);
        self.unwinding_matters
            && self.program.interface(id).is_definition()
            && !self.handles_exceptions[self.program.origin(id).0 as usize]
            && attributes.has(Attr::NoUnwind)
            && attributes.has(Attr::UwTable)
    }

    fn attributes(&self, id: GlobalId) -> AttrsId {
        let context = self.program.context;
        let global = self.program.interface(id);
        let validity = self.validities[id.index()];
        let is_unproven = self.tainted[id.index()] || validity == Validity::Interposable;
        let mut list = match validity {
            Validity::Replaced => without_all_promises(context, global.attributes),
            _ if is_unproven => without_promises(context, global.attributes),
            _ => with_state_in_reach(context, global.attributes),
        };
        let may_unwind = is_unproven || matches!(validity, Validity::Cancellable | Validity::Replaced);
        if self.unwinding_matters && may_unwind || self.is_blind_to_unwinding(id) {
            list = context.without_attributes(list, Slot::Function, &[Attr::NoUnwind]);
        } else if validity == Validity::Replaced && self.program.function_attributes(id).has(Attr::NoUnwind) {
            list = context.with_attribute(list, Slot::Function, Attribute::Flag(Attr::NoUnwind));
        }
        if global.is_definition() && !self.program.facts(id).was_local {
            list = without_float_classes(context, list);
        }
        self.library_names.mark(self.program, id, validity == Validity::Replaced, list)
    }

    /// `None` if all can stay as they are.
    fn calls(&self, id: GlobalId) -> Option<WeakenCalls> {
        let summary = self.program.summary(id)?;
        let mut calls = WeakenCalls::default();
        let is_real = |callee: GlobalId| self.program.facts(callee).intrinsic.is_none();
        let intrinsic_calls: u32 = summary.edges.iter().filter(|it| !is_real(it.id)).map(|it| it.count).sum();
        calls.all_unwind = summary.call_count > intrinsic_calls && self.is_blind_to_unwinding(id);
        // LLVM copies a function's `nounwind` to each call in it.
        let has_false_nounwind = self.unwinding_matters
            && self.tainted[id.index()]
            && self.program.function_attributes(id).has(Attr::NoUnwind);
        for callee in summary.edges.iter().map(|edge| edge.id) {
            let validity = self.validities[callee.index()];
            if matches!(validity, Validity::Replaced | Validity::Misdescribed) {
                calls.replaced.push(callee);
            } else if has_false_nounwind && (validity != Validity::Valid || self.tainted[callee.index()]) {
                calls.unwinding.push(callee);
            }
        }
        (calls.all_unwind || !calls.unwinding.is_empty() || !calls.replaced.is_empty()).then_some(calls)
    }
}

/// LLVM takes the allocator's state to be out of the program's reach. A native allocator may share it, or call back.
fn with_state_in_reach(context: &Context, list: AttrsId) -> AttrsId {
    let memory = Memory::of(context.attributes(list, Slot::Function));
    let wider = memory | Memory::other(memory.of_inaccessible());
    if wider == memory { list } else { context.with_attribute(list, Slot::Function, wider.attribute()) }
}

/// `-ffast-math` denies NaN in every signature of its file, which must not take it from another file's calls.
fn without_float_classes(context: &Context, mut list: AttrsId) -> AttrsId {
    for (slot, _) in context.attribute_slots(list) {
        list = context.without_attributes(list, slot, &[Attr::NoFpClass]);
    }
    list
}

impl Transform for WeakenCalls {
    type Report = ();
    const DEPENDS_ON_ID_ORDER: bool = false;

    fn run(&self, view: &View<'_>, _: GlobalId, function: &mut Definition) -> Option<()> {
        let context = view.context;
        let body = function.body_mut();
        for id in body.inst_ids().collect::<Vec<_>>() {
            let Some(call) = body[id].op.call() else { continue };
            let callee = view.as_global(body.operands(id)[0]);
            let is_among = |list: &[GlobalId]| callee.is_some_and(|callee| list.binary_search(&callee).is_ok());
            let attributes = if is_among(&self.replaced) {
                // On a call of a math function, this says that it writes nothing but `errno`.
                body.set_attachment(id, context.name("tbaa"), None);
                without_all_promises(context, call.attributes)
            } else if self.all_unwind || is_among(&self.unwinding) {
                context.without_attributes(call.attributes, Slot::Function, &[Attr::NoUnwind])
            } else {
                continue;
            };
            if let Some(call) = body[id].op.call_mut() {
                call.attributes = attributes;
            }
        }
        Some(())
    }
}
