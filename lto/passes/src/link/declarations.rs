//! One declaration for a symbol that the bitcode does not define.
//!
//! Each file describes such a symbol in its own way, and what it says holds for its own uses alone: `-ffast-math`
//! denies that `strtod` returns NaN, and a Rust reference parameter that `time` takes null. The program has one
//! declaration for all uses, so it keeps only the promises that every file makes, and every restriction that any file
//! makes. A call also has attributes of its own, and those stay.

use super::linker::Linker;
use super::symbols::Entry;
use super::unit::Outcome;
use crate::analysis::{Memory, without_all_promises};
use crate::engine::{LazyGlobal, Origin, Program};
use ingot_bitcode::ir::{
    Attr, Attribute, AttributeSet, AttrsId, Context, Function, GlobalKind, Linkage, Name, Slot, Type, TypeId, Variable,
};

/// These forbid transformations rather than allow them.
const RESTRICTIONS: [Attr; 7] = [
    Attr::ReturnsTwice,
    Attr::Convergent,
    Attr::NoDuplicate,
    Attr::NoBuiltin,
    Attr::NoMerge,
    Attr::NonLazyBind,
    Attr::StrictFp,
];
/// As bitcode numbers these models.
const GENERAL_DYNAMIC: u8 = 1;
const INITIAL_EXEC: u8 = 3;
const LARGE: u8 = 5;

impl Linker<'_, '_> {
    /// Turns the symbol's first mention into the declaration that suits all of them.
    pub(super) fn declare(&self, program: &Program<'_>, entry: &Entry, global: &mut LazyGlobal) -> Outcome<()> {
        let context = self.context;
        self.reduce_to_declaration(entry.mentions[0], global);
        // LLVM gives an intrinsic its attributes itself.
        if context.text(global.name).starts_with(b"llvm.") {
            return Ok(());
        }
        for &place in &entry.mentions[1..] {
            let mut other = self.read_global(place)?;
            self.reduce_to_declaration(place, &mut other);
            weaken(context, global, &other);
        }
        if entry.resolution.redefined {
            global.dso_local = entry.mentions.iter().all(|&place| self.addresses_directly(program, place));
        }
        if let GlobalKind::Variable(variable) = &mut global.kind {
            // `extern const` is also how a file gets a read-only view of what native code changes.
            variable.constant &= is_abi_table(context.text(global.name));
            // The linker's symbols mark places, so two of them may be equal.
            if entry.resolution.redefined || entry.resolution.undefined {
                global.value_type = unknown_size(context);
            }
        }
        Ok(())
    }

    fn reduce_to_declaration(&self, place: Origin, mention: &mut LazyGlobal) {
        let record = self.record(place);
        // What a compiler saw in a body that has lost says nothing about the one that runs.
        if record.is_definition && !record.linkage.is_odr() {
            mention.attributes = without_all_promises(self.context, mention.attributes);
        }
        make_declaration(self.context, mention);
    }

    /// Whether a file would reach a symbol without the GOT even if it did not define it. Start-up code reads a script's
    /// symbols before there is a GOT to read them from.
    pub(super) fn addresses_directly(&self, program: &Program<'_>, place @ (unit, _): Origin) -> bool {
        let record = self.record(place);
        let is_pic = || program.module_flag(&program.sources[unit as usize], "PIC Level").is_some();
        self.units[unit as usize].outline.is_dso_local(record) && !(record.is_definition && is_pic())
    }
}

/// Strips a global down to what a user in another object may know of it.
pub fn make_declaration(context: &Context, global: &mut LazyGlobal) {
    global.kind = match &global.kind {
        GlobalKind::Function(function) => {
            GlobalKind::Function(Function { convention: function.convention, ..Function::declaration() })
        }
        GlobalKind::Variable(variable) => GlobalKind::Variable(Variable { initializer: None, ..variable.clone() }),
        _ => {
            global.attributes = AttrsId::NONE;
            match context.signature(global.value_type) {
                Some(_) => GlobalKind::Function(Function::declaration()),
                None => GlobalKind::Variable(Variable::default()),
            }
        }
    };
    // A declaration may describe itself for call-site debug info, but never with a definition's distinct node.
    let is_function = global.function().is_some();
    global.attachments.retain(|&(kind, node)| match kind {
        Name::DBG => is_function && context.node(node).is_some_and(|node| !node.distinct),
        _ => ![Name::PROF, Name::ASSOCIATED, Name::VCALL_VISIBILITY, Name::SECTION_PREFIX].contains(&kind),
    });
    global.comdat = None;
    if global.linkage != Linkage::ExternalWeak {
        global.linkage = Linkage::External;
    }
}

/// Virtual tables and type information, which the C++ ABI never lets change.
pub fn is_abi_table(name: &[u8]) -> bool {
    name.starts_with(b"_ZT")
}

fn unknown_size(context: &Context) -> TypeId {
    context.intern_type(Type::Array { length: 0, element: TypeId::I8 })
}

/// Makes `global` promise no more than `other` does.
fn weaken(context: &Context, global: &mut LazyGlobal, other: &LazyGlobal) {
    let has_same_type = global.value_type == other.value_type;
    global.attributes = common_attributes(context, global.attributes, other.attributes, has_same_type);
    global.align = global.align.min(other.align);
    global.dso_local &= other.dso_local;
    if global.thread_local != other.thread_local && global.thread_local != 0 {
        // A file may ask for initial-exec because it must not call the loader. The models for own variables are
        // promises.
        let is_static = global.thread_local.max(other.thread_local) >= INITIAL_EXEC;
        global.thread_local = if is_static { INITIAL_EXEC } else { GENERAL_DYNAMIC };
    }
    let GlobalKind::Variable(variable) = &mut global.kind else { return };
    variable.constant &= other.variable().is_some_and(|other| other.constant);
    if !has_same_type {
        global.value_type = unknown_size(context);
    }
    // No stated model lies between the small and the large one.
    if let Some(other) = other.variable().filter(|other| other.code_model != variable.code_model) {
        variable.code_model = if variable.code_model.max(other.code_model) == LARGE { LARGE } else { 0 };
    }
}

fn common_attributes(context: &Context, first: AttrsId, second: AttrsId, has_same_type: bool) -> AttrsId {
    if first == second {
        return first;
    }
    let mut slots = vec![Slot::Function];
    if has_same_type {
        slots.extend(context.attribute_slots(first).map(|(slot, _)| slot).filter(|&slot| slot != Slot::Function));
    }
    let common = |slot| common_set(context.attributes(first, slot), context.attributes(second, slot));
    context.intern_attributes(slots.into_iter().map(|slot| (slot, common(slot))))
}

fn common_set(first: &AttributeSet, second: &AttributeSet) -> Vec<Attribute> {
    let mut common: Vec<Attribute> = first.all().iter().filter(|&it| second.all().contains(it)).cloned().collect();
    let restrictions = RESTRICTIONS.into_iter().filter(|&kind| first.has(kind) || second.has(kind));
    common.extend(restrictions.map(Attribute::Flag));
    if first.has(Attr::Memory) && second.has(Attr::Memory) {
        common.push((Memory::of(first) | Memory::of(second)).attribute());
    }
    common
}
