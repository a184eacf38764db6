//! Tells the calls of intrinsics from others, without borrowing the partition whose bodies are being rewritten.

use ingot_bitcode::ir::{Body, Context, GlobalId, InstId};
use ingot_codegen::Partition;
use rustc_hash::FxHashMap;

/// The intrinsics that one partition declares.
pub struct Intrinsics<'a> {
    context: &'a Context,
    names: FxHashMap<GlobalId, &'a [u8]>,
}

impl<'a> Intrinsics<'a> {
    pub fn of(partition: &Partition<'a>) -> Self {
        let context = partition.context;
        let mut names = FxHashMap::default();
        for (id, global) in &partition.globals {
            let name = context.text(global.name);
            if global.function().is_some() && name.starts_with(b"llvm.") {
                names.insert(*id, name);
            }
        }
        Self { context, names }
    }

    /// Whether the name of one starts with this.
    pub fn has_family(&self, prefix: &str) -> bool {
        self.names.values().any(|name| name.starts_with(prefix.as_bytes()))
    }

    /// Whether a call may become instructions, or the call of a vector library: it is of an intrinsic, or computes with
    /// floating-point numbers as the mathematical functions do.
    pub fn is_arithmetic(&self, body: &Body, id: InstId) -> bool {
        let is_float = |ty| self.context.ty(ty).float_bits().is_some();
        let is_mathematical = is_float(body[id].ty)
            && body.operands(id)[0].as_constant().is_some()
            && body.arguments(id).iter().all(|&argument| is_float(body.type_of(self.context, argument)));
        is_mathematical || self.called_by(body, id).is_some()
    }

    /// The name of the intrinsic that an instruction calls.
    pub fn called_by(&self, body: &Body, id: InstId) -> Option<&'a [u8]> {
        body[id].op.call()?;
        let callee = self.context.as_global(body.operands(id)[0].as_constant()?)?;
        self.names.get(&callee).copied()
    }
}
