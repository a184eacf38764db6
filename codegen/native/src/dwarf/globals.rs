//! The entries of global variables, with where they are or what they hold.

use super::expressions::{Operations, piece, push_bytes};
use super::fields::{global, global_expression, scoped, unit};
use super::{DebugInfo, Die, Result};
use crate::elf::SymbolId;
use crate::unit::Unit;
use gimli::constants::*;
use gimli::write::{Address, AttributeValue, Expression};
use ingot_bitcode::ir::{GlobalId, MdId, Name, Node};
use ingot_codegen::Partition;
use rustc_hash::FxHashMap;

/// The symbol that each expression is attached to, and whether it is thread-local. One that cannot be described has none.
pub type Addresses = FxHashMap<MdId, Option<(SymbolId, bool)>>;

/// The symbols of the globals that have one address.
pub fn find_symbols(partition: &Partition<'_>, object: &Unit<'_>) -> FxHashMap<GlobalId, SymbolId> {
    let members = partition.globals.iter().filter_map(|&(id, _)| Some((id, object.member(id).ok()?)));
    members.filter(|(_, it)| it.tls_model.is_none() && it.intrinsic.is_none()).map(|(id, it)| (id, it.named)).collect()
}

impl DebugInfo<'_> {
    pub(super) fn find_addresses(&self, object: &Unit<'_>) -> Addresses {
        let mut addresses = Addresses::default();
        for (id, global) in self.partition.globals.iter().filter(|(_, global)| global.variable().is_some()) {
            let Ok(member) = object.member(*id) else { continue };
            let is_thread_local = member.tls_model.is_some();
            let is_described = !is_thread_local || object.target.relocations.thread_offset.is_some();
            for &(_, expression) in global.attachments.iter().filter(|(kind, _)| *kind == Name::DBG) {
                addresses.insert(self.own(expression), is_described.then_some((member.named, is_thread_local)));
            }
        }
        addresses
    }

    /// The expression for a constant that is the address of a global which the partition knows.
    pub(super) fn address_value(&self, value: MdId) -> Option<Expression> {
        let global = self.context.as_global(self.context.metadata_constant(value)?)?;
        let mut expression = Expression::new();
        expression.op_addr(Address::Symbol { symbol: self.symbols.get(&global)?.0 as usize, addend: 0 });
        expression.op(DW_OP_stack_value);
        Some(expression)
    }

    pub(super) fn add_globals(&mut self, position: usize, addresses: &Addresses) -> Result<()> {
        let mut variables: Vec<(MdId, Vec<MdId>)> = Vec::new();
        let mut positions = FxHashMap::default();
        for id in self.list(self.units[position].node, unit::GLOBALS) {
            let Some(variable) = self.reference(self.node(id)?, global_expression::VARIABLE) else { continue };
            let at = *positions.entry(variable).or_insert(variables.len());
            if at == variables.len() {
                variables.push((variable, Vec::new()));
            }
            variables[at].1.push(id);
        }
        for (variable, expressions) in variables {
            let die = self.entry(variable, position)?;
            if let Some((name, value)) = self.locate_global(self.node(variable)?, &expressions, addresses)? {
                self.set(die, name, value);
            }
        }
        Ok(())
    }

    pub(super) fn fill_global(&mut self, die: Die, node: &Node) -> Result<()> {
        if node.reference(global::DECLARATION).is_some() {
            self.link_field(die, DW_AT_specification, node, global::DECLARATION)?;
        } else {
            self.set_text(die, DW_AT_name, node, scoped::NAME);
            self.set_flag(die, DW_AT_external, node.number(global::IS_LOCAL) == 0);
            self.set_position(die, node, global::FILE)?;
        }
        self.link_field(die, DW_AT_type, node, global::TYPE)?;
        self.set_flag(die, DW_AT_declaration, node.number(global::IS_DEFINITION) == 0);
        self.set_nonzero(die, DW_AT_alignment, node.number(global::ALIGN) / 8);
        self.set_text(die, DW_AT_linkage_name, node, scoped::LINKAGE_NAME);
        self.add_template_parameters(die, &self.list(node, global::TEMPLATE_PARAMETERS))
    }

    fn locate_global(
        &self,
        variable: &Node,
        expressions: &[MdId],
        addresses: &Addresses,
    ) -> Result<Option<(DwAt, AttributeValue)>> {
        let mut pieces = Vec::new();
        for id in expressions {
            let node =
                self.reference(self.node(*id)?, global_expression::OPERATIONS).map(|it| self.node(it)).transpose()?;
            let operations = node.map(Operations::of).unwrap_or_default();
            let is_constant = operations.is_value
                && [DW_OP_constu.0, DW_OP_consts.0].contains(operations.bytes.first().unwrap_or(&0));
            match (node, addresses.get(id).copied().flatten()) {
                (Some(node), _) if is_constant && node.len() == 4 => {
                    let is_signed = self.is_signed(self.reference(variable, global::TYPE));
                    let number = node.number(2);
                    let value = if is_signed && (number as i64) < 0 {
                        AttributeValue::Sdata(number as i64)
                    } else {
                        AttributeValue::Udata(number)
                    };
                    return Ok(Some((DW_AT_const_value, value)));
                }
                _ if is_constant => pieces.push((operations, None)),
                (_, Some(address)) if !operations.is_unknown => pieces.push((operations, Some(address))),
                _ => {}
            }
        }
        pieces.sort_by_key(|(operations, _)| operations.fragment);
        let mut location = Expression::new();
        let mut done = 0;
        for (operations, address) in &pieces {
            let (start, bits) = operations.fragment.unwrap_or((0, u64::MAX));
            let Some(gap) = start.checked_sub(done) else { continue };
            push_bytes(&mut location, &piece(gap));
            if let Some((symbol, is_thread_local)) = *address {
                location.op_addr(Address::Symbol { symbol: symbol.0 as usize, addend: 0 });
                push_bytes(&mut location, is_thread_local.then_some(DW_OP_GNU_push_tls_address.0).as_slice());
            }
            if bits > 0 {
                push_bytes(&mut location, &operations.after(Vec::new(), true).unwrap_or_default());
            }
            if operations.fragment.is_some() {
                push_bytes(&mut location, &piece(bits));
            }
            done = start.saturating_add(bits);
        }
        let size = self.size_of(self.reference(variable, global::TYPE));
        push_bytes(&mut location, &piece(size.saturating_sub(done)));
        Ok((!pieces.is_empty()).then_some((DW_AT_location, AttributeValue::Exprloc(location))))
    }
}
