//! What `!type` metadata says about the program's class hierarchy.

use super::type_tests::TypeKey;
use crate::engine::Program;
use crate::scalar::read_constant;
use ingot_bitcode::ir::{ConstId, GlobalId, MdId, Name, TypeId};
use rustc_hash::{FxHashMap, FxHashSet};

/// A global, and an offset into it: the address point of a vtable, or a function.
pub type Member = (GlobalId, u64);

/// The addresses that belong to each type.
pub struct Hierarchy {
    members: FxHashMap<TypeKey, Vec<Member>>,
    /// The mangled names of classes whose type info is shared with code outside the program's bitcode.
    shared_classes: FxHashSet<Box<[u8]>>,
    whole_program_visibility: bool,
}

/// Each type of a global, with its offset.
pub fn types_of(program: &Program<'_>, id: GlobalId) -> impl Iterator<Item = (MdId, u64)> {
    program.interface(id).attachments.iter().filter(|(kind, _)| *kind == Name::TYPE).filter_map(|&(_, node)| {
        let mut operands = program.context.tuple_operands(node);
        let offset = program.context.metadata_int(operands.next()?)?;
        Some((operands.next()?, offset))
    })
}

/// Whether its compiler took a vtable's class, and every base of that, to be unknown outside the link.
pub fn is_hidden(program: &Program<'_>, vtable: GlobalId) -> bool {
    let context = program.context;
    let visibility = program.interface(vtable).attachment(Name::VCALL_VISIBILITY);
    visibility.and_then(|node| context.metadata_int(context.tuple_operands(node).next()?)) > Some(0)
}

impl Hierarchy {
    pub fn new(program: &Program<'_>, whole_program_visibility: bool) -> Self {
        let mut members: FxHashMap<TypeKey, Vec<Member>> = FxHashMap::default();
        let mut shared_classes = FxHashSet::default();
        for id in program.live() {
            for (ty, offset) in types_of(program, id) {
                members.entry(TypeKey::of(&program.view(), ty)).or_default().push((id, offset));
            }
            if let Some(class) = program.name(id).strip_prefix(b"_ZTI")
                && !program.is_closed(id)
            {
                shared_classes.insert(class.into());
            }
        }
        Self { members, shared_classes, whole_program_visibility }
    }

    pub fn members(&self, ty: TypeKey) -> &[Member] {
        self.members.get(&ty).map_or(&[], Vec::as_slice)
    }

    /// Whether a vtable is used by nothing that this link cannot see.
    pub fn is_private(&self, program: &Program<'_>, vtable: GlobalId) -> bool {
        let context = program.context;
        let is_shared = |(ty, _)| {
            let class = context.metadata_text(ty).and_then(|name| name.strip_prefix(b"_ZTS"));
            class.is_some_and(|class| self.shared_classes.contains(class))
        };
        (is_hidden(program, vtable) || self.whole_program_visibility)
            && program.is_closed(vtable)
            && program.facts(vtable).immutable
            && !types_of(program, vtable).any(is_shared)
    }

    /// The one function that every class of a type has in a slot, if any file may call it by name.
    pub fn only_target(&self, program: &Program<'_>, ty: TypeKey, offset: i64) -> Option<ConstId> {
        let mut only = None;
        for &(vtable, point) in self.members(ty) {
            if !self.is_private(program, vtable) {
                return None;
            }
            let contents = program.interface(vtable).initializer()?;
            let target = read_constant(&program.view(), contents, point.checked_add_signed(offset)?, TypeId::PTR)?;
            let is_pure = program.name(program.context.as_global(target)?) == b"__cxa_pure_virtual";
            if !is_pure && *only.get_or_insert(target) != target {
                return None;
            }
        }
        only.filter(|&target| program.is_portable(target))
    }
}
