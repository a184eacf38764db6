//! Lets one partition describe a type for all, with the others pointing at its very entry in `.debug_info`.
//!
//! C has no rule that one name means one type, and a type need have no name, so a declaration cannot stand in for it.
//! LLVM cannot refer to an entry in another object either. But between the compile units of one object it uses
//! `DW_FORM_ref_addr` with a relocation, and a relocation can be pointed elsewhere. So a partition gets two *scratch
//! units*. The first holds a *stub* for each type that it borrows, and the last has a list of the types that it
//! *exports*. Once all objects are there, the back end points the relocations to each stub at the exported entry, and
//! cuts the scratch units out. What is left is ordinary DWARF.
//!
//! A debugger looks up a name in the current unit first, and C needs that, as other files may use the name too. So the
//! types and file-scope variables that a partition has of a C unit go into a *names unit*, which has no code. Each
//! names unit imports the previous one of the same file, and every unit with that file's code imports the last.

use super::claims::Claim;
use super::nodes::{self, IMPORTED_MODULE_TAG, set_list};
use super::reachable::{Reachable, UnitContents};
use crate::config::Config;
use crate::engine::Program;
use crate::partition::plan::Part;
use crate::partition::target::{MAX_PLAIN_DEFINITIONS, contains, is_plain_elf};
use ingot_bitcode::ir::{Context, MdId, Node, NodeKind, field};
use ingot_bitcode::stable::Fingerprint;
use rustc_hash::FxHashMap;
use serde::{Deserialize, Serialize};

const NO_NAME_TABLE: u64 = 2;

/// How the debug info of a partition's object is to be joined to that of the others.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct TypeLinks {
    /// What each child of the unit of stubs stands for. Without any, there is no such unit.
    pub stubs: Vec<Export>,
    /// The length of the list of exported types. If it is empty, there is no unit for it.
    pub export_count: u32,
}

/// An entry in some partition's debug info.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub enum Export {
    /// The type at this position in the list of exports.
    Type { partition: u32, index: u32 },
    /// The compile unit at this position, not counting scratch units.
    Unit { partition: u32, index: u32 },
}

impl TypeLinks {
    /// The `DW_AT_language` that marks the unit of stubs.
    pub const STUBS_LANGUAGE: u16 = 0x8000;
    /// The one that marks the unit with the list of exports.
    pub const EXPORTS_LANGUAGE: u16 = 0xFFFF;

    /// Whether the object has no scratch units.
    pub fn is_empty(&self) -> bool {
        self.stubs.is_empty() && self.export_count == 0
    }

    /// The links of every partition, from its claims. Stubs are counted exactly as [`Reachable`] makes them.
    pub(super) fn resolve(claims: &[&[Claim]]) -> Vec<Self> {
        let mut types: FxHashMap<Fingerprint, Export> = FxHashMap::default();
        let mut names: FxHashMap<Fingerprint, Export> = FxHashMap::default();
        let mut last_names = Vec::new();
        let mut all = Vec::new();
        for (partition, &claims) in (0..).zip(claims) {
            let mut links = Self::default();
            let mut names_units = 0;
            for &claim in claims {
                match claim {
                    Claim::Type(identity, true) => {
                        types.insert(identity, Export::Type { partition, index: links.export_count });
                        links.export_count += 1;
                    }
                    Claim::Type(identity, false) => links.stubs.push(types[&identity]),
                    Claim::Names(unit, _, has_own) => {
                        if let Some(&previous) = names.get(&unit) {
                            links.stubs.push(previous);
                        }
                        if has_own {
                            names.insert(unit, Export::Unit { partition, index: names_units });
                            names_units += 1;
                        }
                        if let Some(&latest) = names.get(&unit) {
                            last_names.push((all.len(), links.stubs.len(), unit));
                            links.stubs.push(latest);
                        }
                    }
                    Claim::Unit(..) | Claim::Class(..) => {}
                }
            }
            all.push(links);
        }
        for (partition, stub, unit) in last_names {
            all[partition].stubs[stub] = names[&unit];
        }
        all
    }
}

/// Sets [`Part::shares_types`]. A single partition has nobody to share with.
pub fn choose_sharing_parts(program: &Program<'_>, config: &Config, parts: &mut [Part]) {
    let units = program.context.name("llvm.dbg.cu");
    let has_debug_info = program.sources.iter().any(|source| !source.header.named(units).is_empty());
    if config.share_types && has_debug_info && parts.len() > 1 {
        for part in parts {
            part.shares_types = can_share_types(program, part);
        }
    }
}

/// Whether the DWARF of a partition's object will be as the back end expects it.
fn can_share_types(program: &Program<'_>, part: &Part) -> bool {
    let header = &program.sources[part.source].header;
    let adds_dwarf = |text: &[u8]| [".loc ", ".loc\t", ".debug_", ".include"].iter().any(|word| contains(text, word));
    is_plain_elf(&header.triple)
        && part.definitions.len() < MAX_PLAIN_DEFINITIONS
        && !(part.has_module_asm && adds_dwarf(&header.asm))
        && !part.definitions.iter().filter_map(|&id| program.inline_assembly(id)).any(|text| adds_dwarf(&text))
}

/// All of a partition's compile units. LLVM puts a type into the first unit that lists or uses it, hence their order.
pub fn all_units(context: &Context, reachable: &Reachable) -> Vec<MdId> {
    let Some(model) = reachable.units.iter().find(|&&unit| nodes::has_types(context, unit)) else {
        return reachable.units.clone();
    };
    let mut units = Vec::new();
    if !reachable.stubs.is_empty()
        && let Some(unit) = scratch_unit(context, *model, TypeLinks::STUBS_LANGUAGE, reachable.stubs.clone())
    {
        units.push(unit);
    }
    for unit in &reachable.units {
        if let Some(contents) = reachable.contents.get(unit)
            && contents.has_names_unit
            && let Some(names) = names_unit(context, *unit, contents)
        {
            units.push(names);
        }
    }
    units.extend(&reachable.units);
    if !reachable.exports.is_empty() {
        let parameters = [None].into_iter().chain(reachable.exports.iter().copied().map(Some));
        let mut list = nodes::signature(context, parameters.collect());
        list.distinct = true;
        if let Some(unit) = scratch_unit(context, *model, TypeLinks::EXPORTS_LANGUAGE, vec![context.add_node(list)]) {
            units.push(unit);
        }
    }
    units
}

/// An import of the names unit for which a stub stands. IR has no tag for that, so the back end corrects this one.
pub fn import(context: &Context, unit: MdId, stub: MdId) -> MdId {
    let mut node = Node::new(NodeKind::ImportedEntity, &[0, IMPORTED_MODULE_TAG, 0, 0, 0, 0, 0, 0]);
    node.set_reference(field::IMPORT_SCOPE, Some(unit));
    node.set_reference(field::IMPORT_ENTITY, Some(stub));
    context.add_node(node)
}

fn names_unit(context: &Context, unit: MdId, contents: &UnitContents) -> Option<MdId> {
    let mut node = empty_copy(context, unit)?;
    let imports = contents.previous_names.map(|stub| import(context, unit, stub));
    set_list(context, &mut node, field::UNIT_RETAINED_TYPES, contents.types.clone());
    set_list(context, &mut node, field::UNIT_GLOBALS, contents.file_variables.clone());
    set_list(context, &mut node, field::UNIT_IMPORTS, imports.into_iter().collect());
    Some(context.add_node(node))
}

fn scratch_unit(context: &Context, model: MdId, language: u16, types: Vec<MdId>) -> Option<MdId> {
    let mut node = empty_copy(context, model)?;
    node.set_number(field::UNIT_LANGUAGE, language.into());
    node.set_number(field::UNIT_NAME_TABLE, NO_NAME_TABLE);
    set_list(context, &mut node, field::UNIT_RETAINED_TYPES, types);
    Some(context.add_node(node))
}

fn empty_copy(context: &Context, unit: MdId) -> Option<Node> {
    let mut node = context.node(unit)?.clone();
    for at in [field::UNIT_ENUMS, field::UNIT_RETAINED_TYPES, field::UNIT_GLOBALS, field::UNIT_IMPORTS] {
        node.set_reference(at, None);
    }
    node.set_reference(field::UNIT_MACROS, None);
    Some(node)
}
