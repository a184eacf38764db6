//! Replacing all uses of values, without use lists: replacements are noted, then applied in one sweep.

use ingot_bitcode::ir::{Body, InstId, Value};

pub struct Replacements {
    by: Vec<Option<Value>>,
    any: bool,
}

impl Replacements {
    pub fn new(body: &Body) -> Self {
        Self { by: vec![None; body.inst_capacity()], any: false }
    }

    /// Notes that `old` is to be deleted, and its uses given `new`, which must not lead back to it.
    pub fn set(&mut self, old: InstId, new: Value) {
        self.by[old.index()] = Some(new);
        self.any = true;
    }

    /// Notes that an instruction without uses is to be deleted.
    pub fn delete(&mut self, old: InstId) {
        self.set(old, Value::Index(0));
    }

    #[inline]
    pub fn resolve(&self, mut value: Value) -> Value {
        while let Some(&Some(next)) = value.as_inst().and_then(|id| self.by.get(id.index())) {
            value = next;
        }
        value
    }

    /// Brings one instruction's operands up to date.
    #[inline]
    pub fn update(&self, body: &mut Body, id: InstId) {
        if self.any {
            body.operands_mut(id).iter_mut().for_each(|operand| *operand = self.resolve(*operand));
        }
    }

    /// Says whether there was anything to do.
    pub fn apply(self, body: &mut Body) -> bool {
        if self.any {
            body.all_operands_mut().iter_mut().for_each(|operand| *operand = self.resolve(*operand));
            for block in &mut body.blocks {
                block.insts.retain(|id| self.by.get(id.index()).is_none_or(Option::is_none));
            }
        }
        self.any
    }
}
