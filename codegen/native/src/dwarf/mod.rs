//! DWARF for a partition: its compile units with their types and variables, and for each function its lines, its inlined
//! frames and where its variables are.
//!
//! Units come out in the order of their list, and a type goes into the first that needs it, as with LLVM. The driver
//! relies on both to share types between partitions.

// gimli spells its constants as the standard does.
#![allow(non_upper_case_globals)]

mod arguments;
mod attributes;
mod entries;
mod expressions;
mod fields;
mod functions;
mod globals;
mod lines;
mod locations;
mod pieces;
mod places;
mod sections;
mod subprograms;
mod types;

pub use expressions::split_fragment;

use crate::elf::SymbolId;
use crate::unit::Unit;
use fields::unit;
use gimli::write::{Address, AttributeValue, Dwarf, FileId, Range, RangeList, UnitEntryId, UnitId};
use gimli::{Encoding, Format, constants::*};
use ingot_bitcode::ir::{Context, GlobalId, Header, MdId, Node, NodeKind};
use ingot_codegen::{Obstacle, Partition};
use rustc_hash::{FxHashMap, FxHashSet};

type Result<T> = std::result::Result<T, Obstacle>;

const NO_DEBUG: u64 = 0;
const FULL_DEBUG: u64 = 1;
const LINE_TABLES_ONLY: u64 = 2;
const NO_NAME_TABLE: u64 = 2;
/// Scopes and types may form a cycle in damaged input.
const MAX_DEPTH: u32 = 200;
/// The languages from here on are for private use, and mark the driver's scratch units.
const SCRATCH_LANGUAGES: u64 = 0x8000;
const EXPORTS_LANGUAGE: u64 = 0xFFFF;

/// An entry, with the position of its unit.
#[derive(Clone, Copy, PartialEq)]
struct Die {
    unit: usize,
    id: UnitEntryId,
}

struct CompileUnit<'a> {
    node: &'a Node,
    id: UnitId,
    /// It describes more than lines.
    is_full: bool,
    files: FxHashMap<MdId, FileId>,
    lacks_checksum: bool,
    ranges: Vec<Range>,
}

pub struct DebugInfo<'a> {
    context: &'a Context,
    partition: &'a Partition<'a>,
    encoding: Encoding,
    dwarf: Dwarf,
    units: Vec<CompileUnit<'a>>,
    unit_positions: FxHashMap<MdId, usize>,
    /// The entry of each node. A namespace has one in each unit.
    entries: FxHashMap<(MdId, Option<usize>), Die>,
    /// Entries that still lack their attributes and children.
    pending: Vec<(MdId, Die)>,
    /// The subprograms that have exactly one instance, which is a function. The entries of all others are abstract.
    concrete: FxHashSet<MdId>,
    symbols: FxHashMap<GlobalId, SymbolId>,
}

/// Declines the kinds of debug info that only LLVM writes.
pub fn check_units(context: &Context, header: &Header) -> Result<()> {
    let units = header.named(context.name("llvm.dbg.cu"));
    let is_plain = |&id: &MdId| {
        let Some(node) = context.node(id) else { return false };
        let has_source =
            node.reference(unit::FILE).and_then(|it| context.node(it)?.reference(fields::file::SOURCE)).is_some();
        let has_macros = node.reference(unit::MACROS).is_some_and(|list| context.tuple_operands(list).next().is_some());
        node.number(unit::EMISSION) <= LINE_TABLES_ONLY
            && node.number(unit::LANGUAGE) <= EXPORTS_LANGUAGE
            && (node.number(unit::NAME_TABLE) == NO_NAME_TABLE || node.number(unit::EMISSION) == NO_DEBUG)
            && node.reference(unit::SPLIT_FILE).is_none()
            && node.number(unit::DWO_ID) == 0
            && !has_source
            && !has_macros
    };
    let is_current = matches!(header.number_flag(context, "Dwarf Version"), None | Some(4 | 5));
    if units.is_empty() || is_current && units.iter().all(is_plain) { Ok(()) } else { Err(Obstacle::DebugInfo) }
}

impl<'a> DebugInfo<'a> {
    /// `None` if the partition has none.
    pub fn new(partition: &'a Partition<'a>, object: &Unit<'_>) -> Result<Option<Self>> {
        let context = partition.context;
        let version = partition.header.number_flag(context, "Dwarf Version").unwrap_or(4) as u16;
        let mut info = Self {
            context,
            partition,
            encoding: Encoding { address_size: 8, format: Format::Dwarf32, version },
            dwarf: Dwarf::new(),
            units: Vec::new(),
            unit_positions: FxHashMap::default(),
            entries: FxHashMap::default(),
            pending: Vec::new(),
            concrete: FxHashSet::default(),
            symbols: FxHashMap::default(),
        };
        for &id in partition.header.named(context.name("llvm.dbg.cu")) {
            info.add_unit(info.own(id))?;
        }
        if info.units.is_empty() {
            return Ok(None);
        }
        info.symbols = globals::find_symbols(partition, object);
        info.find_concrete_subprograms();
        let addresses = info.find_addresses(object);
        for position in 0..info.units.len() {
            if info.units[position].node.number(unit::LANGUAGE) != EXPORTS_LANGUAGE {
                info.add_listed(position, &addresses)?;
            }
        }
        Ok(Some(info))
    }

    /// The partition's own version of a node.
    fn own(&self, id: MdId) -> MdId {
        self.partition.metadata_substitutes.get(&id).copied().unwrap_or(id)
    }

    fn node(&self, id: MdId) -> Result<&'a Node> {
        self.context.node(id).ok_or(Obstacle::DebugInfo)
    }

    fn reference(&self, node: &Node, field: usize) -> Option<MdId> {
        node.reference(field).map(|id| self.own(id))
    }

    fn list(&self, node: &Node, field: usize) -> Vec<MdId> {
        let members = self.reference(node, field).into_iter().flat_map(|list| self.context.tuple_operands(list));
        members.map(|id| self.own(id)).collect()
    }

    /// `None` if it is absent or empty. DWARF has no way to hold a zero byte.
    fn text(&self, node: &Node, field: usize) -> Option<&'a [u8]> {
        let text = self.context.metadata_text(node.reference(field)?)?;
        text.split(|&byte| byte == 0).next().filter(|text| !text.is_empty())
    }

    fn add_unit(&mut self, id: MdId) -> Result<()> {
        let node = self.context.node_of_kind(id, NodeKind::CompileUnit).ok_or(Obstacle::DebugInfo)?;
        if node.number(unit::EMISSION) == NO_DEBUG {
            return Ok(());
        }
        let file = self.node(self.reference(node, unit::FILE).ok_or(Obstacle::DebugInfo)?)?;
        let program = self.line_program(file);
        let own = self.dwarf.units.add(gimli::write::Unit::new(self.encoding, program));
        let is_full = node.number(unit::EMISSION) == FULL_DEBUG;
        let lacks_checksum = self.checksum(file).is_none();
        self.units.push(CompileUnit {
            node,
            id: own,
            is_full,
            files: FxHashMap::default(),
            lacks_checksum,
            ranges: Vec::new(),
        });
        self.unit_positions.insert(id, self.units.len() - 1);
        let root = self.root(self.units.len() - 1);
        self.set_text(root, DW_AT_producer, node, unit::PRODUCER);
        self.set(root, DW_AT_language, AttributeValue::Language(DwLang(node.number(unit::LANGUAGE) as u16)));
        self.set_text(root, DW_AT_name, file, fields::file::NAME);
        self.set_text(root, DW_AT_comp_dir, file, fields::file::DIRECTORY);
        Ok(())
    }

    /// The types, variables and imports that a unit lists.
    fn add_listed(&mut self, position: usize, addresses: &globals::Addresses) -> Result<()> {
        let CompileUnit { node, is_full, .. } = self.units[position];
        if !is_full {
            return Ok(());
        }
        for id in
            [unit::RETAINED_TYPES, unit::ENUMS].into_iter().flat_map(|field| self.list(node, field)).collect::<Vec<_>>()
        {
            // Declarations are listed for call sites, which are not described.
            if self.node(id)?.kind != NodeKind::Subprogram {
                self.entry(id, position)?;
            }
        }
        self.add_globals(position, addresses)?;
        for id in self.list(node, unit::IMPORTS) {
            self.entry(id, position)?;
        }
        self.complete()
    }

    pub fn write(mut self, object: &mut Unit<'_>) -> Result<()> {
        let is_scratch = |unit: &CompileUnit<'_>| unit.node.number(unit::LANGUAGE) >= SCRATCH_LANGUAGES;
        let last = self.units.len() - 1;
        if self.units[last].node.number(unit::LANGUAGE) == EXPORTS_LANGUAGE {
            // The scratch unit is cut out later, so it may only refer to the types.
            let home = self.units.iter().rposition(|unit| !is_scratch(unit)).ok_or(Obstacle::DebugInfo)?;
            for list in self.list(self.units[last].node, unit::RETAINED_TYPES) {
                for ty in self.list(self.node(list)?, fields::signature::TYPES) {
                    let target = self.entry(ty, home)?;
                    let parameter = self.add(self.root(last), DW_TAG_formal_parameter);
                    self.link(parameter, DW_AT_type, target);
                }
            }
            self.complete()?;
        }
        for position in 0..self.units.len() {
            let root = self.root(position);
            let ranges = std::mem::take(&mut self.units[position].ranges);
            let unit = self.dwarf.units.get_mut(self.units[position].id);
            unit.line_program.file_has_md5 = self.encoding.version >= 5 && !self.units[position].lacks_checksum;
            if !ranges.is_empty() {
                let list = unit.ranges.add(RangeList(ranges));
                self.set(root, DW_AT_low_pc, AttributeValue::Address(Address::Constant(0)));
                self.set(root, DW_AT_ranges, AttributeValue::RangeListRef(list));
            }
        }
        sections::write(&mut self.dwarf, object)
    }
}
