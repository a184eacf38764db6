//! Keeps what a debugger should still say of a variable that has lost its storage, or whose storage is out of date.

use crate::engine::{Program, RemovedVariable};
use ingot_bitcode::ir::{ConstId, ConstKind, Global, GlobalId, Linkage, Name, Type};

/// The value of a larger variable would take more room in debug info than it is worth.
const MAX_VALUE_BYTES: u64 = 64;

impl RemovedVariable {
    /// `None` unless the global is a variable that the source names and debug info describes.
    pub(crate) fn of<B>(program: &Program<'_>, global: &Global<B>, position: u32) -> Option<Self> {
        let variable = global.variable()?;
        if global.linkage == Linkage::Private || global.attachment(Name::DBG).is_none() {
            return None;
        }
        let attachments = global.attachments.iter().filter(|(kind, _)| *kind == Name::DBG);
        let expressions = attachments.map(|&(_, node)| node).collect();
        let initializer = if variable.externally_initialized { None } else { variable.initializer };
        let value = initializer.and_then(|value| bytes_of(program, value)).unwrap_or_default();
        Some(Self { position, expressions, value })
    }
}

impl Program<'_> {
    /// Must come before a global is removed. Nothing that is alive writes it, so it keeps its initial value.
    pub(crate) fn describe_by_value(&mut self, id: GlobalId) {
        if let Some(removed) = self.as_removed(id) {
            let (module, _) = self.origin(id);
            self.sources[module as usize].removed_variables.push(removed);
        }
    }

    /// Must go with the removal of stores to a variable. Whether its storage stays or not, it no longer has the value
    /// that the source gives it.
    pub(crate) fn describe_as_optimized_out(&mut self, id: GlobalId) {
        if let Some(removed) = self.as_removed(id) {
            let (module, _) = self.origin(id);
            self.sources[module as usize].removed_variables.push(RemovedVariable { value: Vec::new(), ..removed });
            self.drop_debug_attachments(id);
        }
    }

    fn as_removed(&self, id: GlobalId) -> Option<RemovedVariable> {
        if self.debug_attachments(id).is_empty() {
            return None;
        }
        RemovedVariable::of(self, &self.lazy_copy(id), self.origin(id).1)
    }
}

fn bytes_of(program: &Program<'_>, value: ConstId) -> Option<Vec<Option<u8>>> {
    let size = program.layout.size(program.context, program.context.constant(value).ty)?;
    if size > MAX_VALUE_BYTES || program.layout.big_endian {
        return None;
    }
    let mut bytes = vec![Some(0); size as usize];
    fill(program, value, &mut bytes)?;
    Some(bytes)
}

/// Writes a constant at the start of `bytes`, and leaves its padding alone.
fn fill(program: &Program<'_>, value: ConstId, bytes: &mut [Option<u8>]) -> Option<()> {
    let context = program.context;
    let constant = context.constant(value);
    let layout = program.layout.of(context, constant.ty)?;
    let bytes = bytes.get_mut(..layout.store_size as usize)?;
    let mut copy = |from: &[u8]| {
        for (byte, &known) in bytes.iter_mut().zip(from) {
            *byte = Some(known);
        }
    };
    match (&constant.kind, context.ty(constant.ty)) {
        (ConstKind::Zero, _) => {}
        (ConstKind::Data(data), _) => copy(data),
        // Bitcode keeps the exponent and the top of the mantissa in the first word.
        (&ConstKind::Float([high, low]), Type::X86Fp80) => {
            copy(&(u128::from(high) << 16 | u128::from(low & 0xFFFF)).to_le_bytes());
        }
        (ConstKind::Int(words) | ConstKind::Float(words), ty) if !matches!(ty, Type::Vector { .. }) => {
            copy(words.map(u64::to_le_bytes).as_flattened());
        }
        (ConstKind::Aggregate(members), Type::Struct { .. }) => {
            for (&member, &offset) in members.iter().zip(&layout.offsets) {
                fill(program, member, bytes.get_mut(offset as usize..)?)?;
            }
        }
        (ConstKind::Aggregate(members), Type::Array { element, .. }) => {
            let stride = program.layout.size(context, *element)? as usize;
            for (index, &member) in members.iter().enumerate() {
                fill(program, member, bytes.get_mut(index * stride..)?)?;
            }
        }
        _ => bytes.fill(None),
    }
    Some(())
}
