//! What `!type` metadata says about the program's class hierarchy, and the removal of unused virtual functions.

use crate::local::read_constant;
use crate::program::Program;
use crate::session::Session;
use ingot_bitcode::ir::{ConstId, ConstKind, GlobalId, MdId, Name, Type, TypeId};
use rustc_hash::{FxHashMap, FxHashSet};

/// The addresses that belong to each type id: address points of vtables, and functions.
pub struct Hierarchy {
    members: FxHashMap<MdId, Vec<(GlobalId, u64)>>,
    /// The mangled names of classes whose type info is shared with code outside the program's bitcode.
    shared_classes: FxHashSet<Box<[u8]>>,
    whole_program_visibility: bool,
}

/// A virtual function slot that some code loads: its type id, and its offset from the address point if constant.
pub type SlotUse = (MdId, Option<i64>);

fn types_of(program: &Program<'_>, id: GlobalId) -> impl Iterator<Item = (MdId, u64)> {
    program[id].attachments.iter().filter(|(kind, _)| *kind == Name::TYPE).filter_map(|&(_, node)| {
        let mut operands = program.context.tuple_operands(node);
        let offset = program.context.metadata_int(operands.next()?)?;
        Some((operands.next()?, offset))
    })
}

impl Hierarchy {
    pub fn new(program: &Program<'_>, whole_program_visibility: bool) -> Self {
        let mut hierarchy =
            Self { members: FxHashMap::default(), shared_classes: FxHashSet::default(), whole_program_visibility };
        for id in program.live() {
            types_of(program, id).for_each(|(ty, offset)| hierarchy.members.entry(ty).or_default().push((id, offset)));
            let class = program.context.text(program[id].name).strip_prefix(b"_ZTI").filter(|_| !program.is_closed(id));
            hierarchy.shared_classes.extend(class.map(Box::from));
        }
        hierarchy
    }

    pub fn members(&self, ty: MdId) -> &[(GlobalId, u64)] {
        self.members.get(&ty).map_or(&[], Vec::as_slice)
    }

    /// Whether a vtable is used by nothing that this link cannot see.
    fn is_private(&self, program: &Program<'_>, vtable: GlobalId) -> bool {
        let context = program.context;
        let visibility =
            program[vtable].attachment(Name::VCALL_VISIBILITY).and_then(|node| context.tuple_operands(node).next());
        let is_hidden = visibility.and_then(|level| context.metadata_int(level)).is_some_and(|level| level > 0);
        let is_shared = |(ty, _)| {
            context
                .metadata_text(ty)
                .and_then(|name| name.strip_prefix(b"_ZTS"))
                .is_some_and(|class| self.shared_classes.contains(class))
        };
        (is_hidden || self.whole_program_visibility)
            && program.is_closed(vtable)
            && program.facts(vtable).immutable
            && !types_of(program, vtable).any(is_shared)
    }

    /// The one function that every class of a type has in a slot.
    pub fn only_target(&self, program: &Program<'_>, ty: MdId, offset: i64) -> Option<ConstId> {
        let mut only = None;
        for &(vtable, point) in self.members(ty) {
            self.is_private(program, vtable).then_some(())?;
            let target =
                read_constant(program, program[vtable].initializer()?, point.checked_add_signed(offset)?, TypeId::PTR)?;
            let is_pure =
                program.context.text(program[program.context.as_global(target)?].name) == b"__cxa_pure_virtual";
            if !is_pure && *only.get_or_insert(target) != target {
                return None;
            }
        }
        only
    }

    /// Clears the slots that no checked load can read. This is sound only if every virtual call uses one.
    pub fn clear_unused_slots(
        &self,
        program: &mut Program<'_>,
        session: &mut Session<'_>,
        used: &FxHashSet<SlotUse>,
    ) -> bool {
        let mut changed = false;
        for vtable in program.module.ids() {
            let types: Vec<_> = types_of(program, vtable).collect();
            let Some(old) =
                program[vtable].initializer().filter(|_| !types.is_empty() && self.is_private(program, vtable))
            else {
                continue;
            };
            let is_used = |slot: u64| {
                types.iter().any(|&(ty, point)| {
                    used.contains(&(ty, None)) || used.contains(&(ty, Some(slot as i64 - point as i64)))
                })
            };
            let new = without_functions(program, old, 0, &is_used);
            if new != old && session.may_change(program, vtable) {
                program[vtable].variable_mut().into_iter().for_each(|variable| variable.initializer = Some(new));
                session.note("vtables trimmed", || format!("cleared unused slots of {}", program.display_name(vtable)));
                changed = true;
            }
        }
        changed
    }
}

fn without_functions(program: &Program<'_>, id: ConstId, offset: u64, is_used: &impl Fn(u64) -> bool) -> ConstId {
    let context = program.context;
    let constant = program.context.constant(id);
    match (&constant.kind, program.layout.of(context, constant.ty)) {
        (ConstKind::Global(global), _) if program[*global].function().is_some() && !is_used(offset) => {
            context.zero(constant.ty)
        }
        (ConstKind::Aggregate(members), Some(layout)) => {
            let start = |index: usize| match context.ty(constant.ty) {
                Type::Struct { .. } => layout.offsets[index],
                _ => layout.size / members.len() as u64 * index as u64,
            };
            let members = members
                .iter()
                .enumerate()
                .map(|(index, &member)| without_functions(program, member, offset + start(index), is_used));
            context.intern_constant(constant.ty, ConstKind::Aggregate(members.collect()))
        }
        _ => id,
    }
}
