//! Reads the qualified names that a compile unit defines, for `.gdb_index`.
//!
//! A definition may take its name from a declaration or an abstract instance, which after LTO may be in another unit. So
//! such references are kept, and followed once all units have been read.

use super::Reader;
use gimli::{AttributeValue, DebuggingInformationEntry, Dwarf, Unit, constants as dw};
use rustc_hash::FxHashMap;

const TYPE: u8 = 1 << 4;
const VARIABLE: u8 = 2 << 4;
const FUNCTION: u8 = 3 << 4;
const STATIC: u8 = 1 << 7;

#[derive(Clone)]
pub struct Name {
    pub text: Vec<u8>,
    /// Its kind and whether it is static, as `.debug_gnu_pubnames` has them.
    pub attributes: u8,
}

#[derive(Default)]
pub struct UnitNames {
    defined: Vec<Name>,
    /// Every function and variable, by the offset of its entry in the section.
    declared: FxHashMap<usize, Name>,
    /// The entries of other units, or later ones, that name a definition here.
    borrowed: Vec<usize>,
}

impl UnitNames {
    pub fn read(dwarf: &Dwarf<Reader<'_>>, unit: &Unit<Reader<'_>>) -> gimli::Result<Self> {
        let mut names = Self::default();
        // For each entry that is open, what its children's names start with. Nothing inside a function is indexed.
        let mut scopes: Vec<Option<Vec<u8>>> = Vec::new();
        let mut is_c = false;
        let mut entries = unit.entries();
        while let Some(entry) = entries.next_dfs()? {
            scopes.truncate(entry.depth().max(0) as usize);
            let inner = match scopes.last() {
                None => {
                    let language = entry.attr_value(dw::DW_AT_language);
                    let c = [dw::DW_LANG_C89, dw::DW_LANG_C, dw::DW_LANG_C99, dw::DW_LANG_C11, dw::DW_LANG_C17];
                    is_c = matches!(language, Some(AttributeValue::Language(it)) if c.contains(&it));
                    Some(Vec::new())
                }
                Some(Some(scope)) => names.add(dwarf, unit, entry, scope, is_c)?,
                Some(None) => {
                    if entry.tag() == dw::DW_TAG_inlined_subroutine {
                        names.borrowed.extend(origin(unit, entry));
                    }
                    None
                }
            };
            scopes.push(inner);
        }
        names.borrowed.sort_unstable();
        names.borrowed.dedup();
        Ok(names)
    }

    pub fn declarations(&self) -> impl Iterator<Item = (usize, &Name)> {
        self.declared.iter().map(|(&offset, name)| (offset, name))
    }

    /// `declared` are the declarations of all units.
    pub fn definitions<'a>(&'a self, declared: &'a FxHashMap<usize, &Name>) -> impl Iterator<Item = &'a Name> {
        self.defined.iter().chain(self.borrowed.iter().filter_map(|offset| declared.get(offset).copied()))
    }

    /// Returns the scope of the entry's children.
    fn add<'a>(
        &mut self,
        dwarf: &Dwarf<Reader<'a>>,
        unit: &Unit<Reader<'a>>,
        entry: &DebuggingInformationEntry<Reader<'a>>,
        scope: &[u8],
        is_c: bool,
    ) -> gimli::Result<Option<Vec<u8>>> {
        let has = |attribute| entry.attr_value(attribute).is_some();
        let local_in_c = if is_c { STATIC } else { 0 };
        let linkage = if has(dw::DW_AT_external) { 0 } else { STATIC };
        let (attributes, is_scope) = match entry.tag() {
            dw::DW_TAG_subprogram => (FUNCTION | linkage, false),
            dw::DW_TAG_variable => (VARIABLE | linkage, false),
            dw::DW_TAG_member if has(dw::DW_AT_declaration) => (VARIABLE, false),
            dw::DW_TAG_enumerator => (VARIABLE | local_in_c, false),
            dw::DW_TAG_base_type | dw::DW_TAG_typedef => (TYPE | STATIC, false),
            dw::DW_TAG_namespace => (TYPE, true),
            dw::DW_TAG_structure_type | dw::DW_TAG_class_type | dw::DW_TAG_union_type => (TYPE | local_in_c, !is_c),
            dw::DW_TAG_enumeration_type => (TYPE | local_in_c, has(dw::DW_AT_enum_class)),
            _ => return Ok(None),
        };
        let is_type = attributes & !STATIC == TYPE;
        let is_definition = !has(dw::DW_AT_declaration);
        let own = match entry.attr_value(dw::DW_AT_name) {
            Some(name) => Some(dwarf.attr_string(unit, name)?.slice()),
            None if entry.tag() == dw::DW_TAG_namespace => Some(&b"(anonymous namespace)"[..]),
            None => None,
        };
        let origin = origin(unit, entry);
        let name = match (origin, own) {
            (Some(origin), _) => self.declared.get(&origin).cloned(),
            (None, Some(own)) => Some(Name { text: [scope, own].concat(), attributes }),
            (None, None) => None,
        };
        let Some(name) = name else {
            self.borrowed.extend(origin.filter(|_| is_definition));
            return Ok(is_type.then(|| scope.to_vec()));
        };
        let inner = if is_scope { Some([&name.text, &b"::"[..]].concat()) } else { is_type.then(|| scope.to_vec()) };
        if !is_type {
            self.declared.insert(unit.header.offset().0 + entry.offset().0, name.clone());
        }
        if is_definition {
            self.defined.push(name);
        }
        Ok(inner)
    }
}

/// The offset in the section of the entry that this one completes.
fn origin(unit: &Unit<Reader<'_>>, entry: &DebuggingInformationEntry<Reader<'_>>) -> Option<usize> {
    match entry.attr_value(dw::DW_AT_specification).or_else(|| entry.attr_value(dw::DW_AT_abstract_origin))? {
        AttributeValue::UnitRef(offset) => unit.header.offset().0.checked_add(offset.0),
        AttributeValue::DebugInfoRef(offset) => Some(offset.0),
        _ => None,
    }
}
