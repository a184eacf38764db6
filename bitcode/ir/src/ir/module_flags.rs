//! Reads a module's flags, each a tuple of a merge rule, a key and a value.

use super::{Context, Header, MdId};

impl Header {
    pub fn flag(&self, context: &Context, key: &str) -> Option<MdId> {
        self.named(context.name("llvm.module.flags")).iter().find_map(|&flag| {
            let mut operands = context.tuple_operands(flag).skip(1);
            if context.metadata_text(operands.next()?)? != key.as_bytes() {
                return None;
            }
            operands.next()
        })
    }

    /// The value of a flag, if it is an integer.
    pub fn number_flag(&self, context: &Context, key: &str) -> Option<u64> {
        context.metadata_int(self.flag(context, key)?)
    }
}
