//! A function's entry, with an entry for each inlined call and each block that has code, and their variables.

use super::fields::{local, scoped};
use super::locations;
use super::pieces::Whereabouts;
use super::places::Places;
use super::{DebugInfo, Die, Result};
use crate::elf::SectionId;
use crate::generate::Generated;
use crate::lir::Function;
use crate::machine::Assembled;
use crate::unit::{Unit, is_emitted};
use gimli::constants::*;
use gimli::write::{self, Address, AttributeValue, Expression, LocationList, RangeList};
use ingot_bitcode::ir::{Body, Global, Location, MdId, Name, NodeKind};
use ingot_codegen::Obstacle;
use rustc_hash::{FxHashMap, FxHashSet};
use std::ops::Range;

/// Scopes may form a cycle in damaged input.
const MAX_NESTING: usize = 10_000;

/// A subprogram or a block, and the call that it was inlined at.
type Instance = (MdId, Option<MdId>);

struct Scope {
    instance: Instance,
    parent: Option<usize>,
    ranges: Vec<Range<u32>>,
    variables: Vec<(MdId, Whereabouts)>,
}

/// Each scope comes after its parent, and the function's own is the first.
struct Scopes {
    all: Vec<Scope>,
    positions: FxHashMap<Instance, usize>,
}

impl DebugInfo<'_> {
    pub(super) fn find_concrete_subprograms(&mut self) {
        let mut abstracts = FxHashSet::default();
        for (_, global) in self.partition.globals.iter().filter(|(_, global)| is_emitted(global)) {
            let (Some(body), Some(subprogram)) = (global.body(), global.attachment(Name::DBG)) else { continue };
            if !self.concrete.insert(self.own(subprogram)) {
                abstracts.insert(self.own(subprogram));
            }
            let mut seen = FxHashSet::default();
            for location in body.locations() {
                let mut next = Some((self.own(location.scope), location.inlined_at));
                while let Some(instance @ (scope, Some(_))) = next.filter(|&instance| seen.insert(instance)) {
                    abstracts.insert(scope);
                    next = self.parent_of(instance);
                }
            }
        }
        self.concrete.retain(|subprogram| !abstracts.contains(subprogram));
    }

    fn parent_of(&self, (scope, inlined_at): Instance) -> Option<Instance> {
        let node = self.context.node(scope)?;
        if node.kind != NodeKind::Subprogram {
            return Some((self.reference(node, scoped::SCOPE)?, inlined_at));
        }
        let call = Location::from_node(self.context.node(inlined_at?)?)?;
        Some((self.own(call.scope), call.inlined_at))
    }

    /// The position of an instance, which is added with those around it. A change of file is no scope of its own.
    fn add_scope(&self, scopes: &mut Scopes, instance: Instance) -> usize {
        let chain = std::iter::successors(Some(instance), |&instance| self.parent_of(instance)).take(MAX_NESTING);
        let mut position = 0;
        let mut missing = Vec::new();
        for instance in chain {
            if let Some(&known) = scopes.positions.get(&instance) {
                position = known;
                break;
            }
            missing.push(instance);
        }
        for instance in missing.into_iter().rev() {
            let kind = self.context.node(instance.0).map(|node| node.kind);
            if kind == Some(NodeKind::LexicalBlock) || kind == Some(NodeKind::Subprogram) && instance.1.is_some() {
                scopes.all.push(Scope { instance, parent: Some(position), ranges: Vec::new(), variables: Vec::new() });
                position = scopes.all.len() - 1;
            }
            scopes.positions.insert(instance, position);
        }
        position
    }

    fn find_scopes(&self, subprogram: MdId, body: &Body, code: &Assembled) -> Scopes {
        let own = Scope { instance: (subprogram, None), parent: None, ranges: Vec::new(), variables: Vec::new() };
        let mut scopes = Scopes { positions: FxHashMap::from_iter([(own.instance, 0)]), all: vec![own] };
        let mut current = 0;
        for (row, end) in code.rows_with_ends() {
            if let Some(location) = row.location.map(|id| body[id]) {
                current = self.add_scope(&mut scopes, (self.own(location.scope), location.inlined_at));
            }
            let mut next = Some(current);
            while let Some(scope) = next.map(|position| &mut scopes.all[position]) {
                match scope.ranges.last_mut() {
                    Some(last) if last.end == row.offset => last.end = end,
                    _ => scope.ranges.push(row.offset..end),
                }
                next = scope.parent;
            }
        }
        scopes.all[0].ranges = std::iter::once(0..code.size).collect();
        scopes
    }

    pub fn add_function(
        &mut self,
        object: &mut Unit<'_>,
        global: &Global,
        section: SectionId,
        function: &Function,
        generated: &Generated,
        code: &Assembled,
    ) -> Result<()> {
        let (Some(body), Some(subprogram)) = (global.body(), global.attachment(Name::DBG)) else { return Ok(()) };
        let subprogram = self.own(subprogram);
        let node = self.node(subprogram)?;
        let Some(unit) = self.unit_of(node) else { return Ok(()) };
        let start = Address::Symbol { symbol: object.object[section].symbol.0 as usize, addend: 0 };
        self.units[unit].ranges.push(write::Range::StartLength { begin: start, length: code.size.into() });
        self.add_lines(unit, node, body, start, (&generated.code, code))?;

        let mut scopes = self.find_scopes(subprogram, body, code);
        if self.units[unit].is_full {
            let places = Places { context: self.context, target: object.target, function, generated };
            let located = locations::find(places, code, |variable| self.size_of_variable(variable));
            self.add_variables(&mut scopes, located);
        }
        let mut dies: Vec<Die> = Vec::new();
        for mut scope in scopes.all {
            let parent = scope.parent.map_or(self.root(unit), |parent| dies[parent]);
            let is_block = self.node(scope.instance.0)?.kind == NodeKind::LexicalBlock;
            if is_block && scope.variables.is_empty() && !self.entries.contains_key(&(scope.instance.0, None)) {
                dies.push(parent);
                continue;
            }
            let is_concrete = scope.instance.1.is_none() && self.concrete.contains(&subprogram);
            let die = self.instance_entry(scope.instance, parent, is_concrete)?;
            self.set_ranges(die, start, &scope.ranges);
            scope.variables.sort_by_key(|&(variable, _)| self.parameter_rank(variable));
            for (variable, whereabouts) in scope.variables {
                let own = self.instance_entry((variable, None), die, is_concrete)?;
                self.set_location(own, start, whereabouts);
            }
            if scope.parent.is_none() && self.units[unit].is_full && self.is_variadic(node) {
                self.add(die, DW_TAG_unspecified_parameters);
            }
            dies.push(die);
        }
        let mut frame_base = Expression::new();
        frame_base.op(DW_OP_call_frame_cfa);
        self.set(dies[0], DW_AT_frame_base, AttributeValue::Exprloc(frame_base));
        self.complete()
    }

    fn size_of_variable(&self, variable: MdId) -> u64 {
        let node = self.context.node_of_kind(self.own(variable), NodeKind::LocalVariable);
        self.size_of(node.and_then(|node| self.reference(node, local::TYPE)))
    }

    /// Gives each scope that has code its variables and labels, with or without a location.
    fn add_variables(&self, scopes: &mut Scopes, located: Vec<(Instance, Whereabouts)>) {
        let mut variables: Vec<(Instance, Whereabouts)> = Vec::new();
        for &Scope { instance: (scope, inlined_at), .. } in &scopes.all {
            let retained = self.context.node_of_kind(scope, NodeKind::Subprogram).map(|it| self.retained_variables(it));
            variables.extend(retained.into_iter().flatten().map(|id| ((id, inlined_at), Whereabouts::Nowhere)));
        }
        let positions: FxHashMap<Instance, usize> = variables.iter().zip(0..).map(|(it, at)| (it.0, at)).collect();
        for ((variable, inlined_at), whereabouts) in located {
            let instance = (self.own(variable), inlined_at);
            match positions.get(&instance) {
                Some(&position) => variables[position].1 = whereabouts,
                None => variables.push((instance, whereabouts)),
            }
        }
        for (instance, whereabouts) in variables {
            let is_file = |it: &Instance| self.context.node_of_kind(it.0, NodeKind::LexicalBlockFile).is_some();
            let around = std::iter::successors(self.parent_of(instance), |&it| self.parent_of(it)).take(MAX_NESTING);
            if let Some(&position) = around.into_iter().find(|it| !is_file(it)).and_then(|it| scopes.positions.get(&it))
            {
                scopes.all[position].variables.push((instance.0, whereabouts));
            }
        }
    }

    /// The entry that has the addresses or the location. Unless it is concrete, it points at an abstract one.
    fn instance_entry(&mut self, (id, inlined_at): Instance, parent: Die, is_concrete: bool) -> Result<Die> {
        let node = self.node(id)?;
        if is_concrete {
            // A block without variables has no entry, so its inner ones go to the block around it.
            return match node.kind {
                NodeKind::Subprogram => self.entry(id, parent.unit),
                _ => self.entry_under(id, parent),
            };
        }
        let call = inlined_at.filter(|_| node.kind == NodeKind::Subprogram);
        let die = self.add(parent, if call.is_some() { DW_TAG_inlined_subroutine } else { self.tag(node)? });
        let origin = self.entry(id, parent.unit)?;
        // The parameters of an abstract entry must be made in their order.
        self.complete()?;
        self.link(die, DW_AT_abstract_origin, origin);
        if let Some(call) = call {
            let call = Location::from_node(self.node(call)?).ok_or(Obstacle::DebugInfo)?;
            let file = self.file_of(die.unit, self.node(self.own(call.scope))?)?;
            self.set(die, DW_AT_call_file, AttributeValue::FileIndex(file));
            self.set(die, DW_AT_call_line, AttributeValue::Udata(call.line.into()));
            self.set_nonzero(die, DW_AT_call_column, call.column.into());
        }
        Ok(die)
    }

    fn set_ranges(&mut self, die: Die, start: Address, ranges: &[Range<u32>]) {
        if let [only] = ranges {
            self.set(die, DW_AT_low_pc, address_at(start, only.start));
            return self.set(die, DW_AT_high_pc, AttributeValue::Udata(only.len() as u64));
        }
        let pairs = ranges.iter().map(|it| write::Range::OffsetPair { begin: it.start.into(), end: it.end.into() });
        let list = RangeList([write::Range::BaseAddress { address: start }].into_iter().chain(pairs).collect());
        let list = self.dwarf.units.get_mut(self.units[die.unit].id).ranges.add(list);
        self.set(die, DW_AT_ranges, AttributeValue::RangeListRef(list));
    }

    fn set_location(&mut self, die: Die, start: Address, whereabouts: Whereabouts) {
        let location = match whereabouts {
            Whereabouts::Nowhere => return,
            Whereabouts::Code(offset) => return self.set(die, DW_AT_low_pc, address_at(start, offset)),
            Whereabouts::Always(bytes) => AttributeValue::Exprloc(Expression::raw(bytes)),
            Whereabouts::Ranges(ranges) => {
                let mut list = vec![write::Location::BaseAddress { address: start }];
                for (range, bytes) in ranges {
                    let data = Expression::raw(bytes);
                    list.push(write::Location::OffsetPair { begin: range.start.into(), end: range.end.into(), data });
                }
                let unit = self.dwarf.units.get_mut(self.units[die.unit].id);
                AttributeValue::LocationListRef(unit.locations.add(LocationList(list)))
            }
        };
        self.set(die, DW_AT_location, location);
    }
}

fn address_at(start: Address, offset: u32) -> AttributeValue {
    AttributeValue::Address(match start {
        Address::Symbol { symbol, addend } => Address::Symbol { symbol, addend: addend + i64::from(offset) },
        Address::Constant(address) => Address::Constant(address + u64::from(offset)),
    })
}
