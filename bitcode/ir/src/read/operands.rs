//! The ways in which a record refers to an operand. Each adds it to the operands of the instruction being read.
//!
//! Most operands are relative to the next value number, and carry a type only if they refer forward.

use super::fields::{Fields, lookup};
use super::function::FunctionReader;
use crate::Result;
use crate::bitstream::codes::call;
use crate::ir::{TypeId, Value};

impl FunctionReader<'_> {
    pub(super) fn ty(&self, fields: &mut Fields<'_>) -> Result<TypeId> {
        lookup(&self.module.types, fields.next()?, "type")
    }

    fn relative(&self, fields: &mut Fields<'_>) -> Result<u32> {
        Ok(self.next_number().wrapping_sub(fields.next()? as u32))
    }

    /// Reads an operand whose type the record implies.
    pub(super) fn operand(&mut self, fields: &mut Fields<'_>) -> Result<()> {
        self.operands.push(self.value(self.relative(fields)?).0);
        Ok(())
    }

    pub(super) fn typed_operand(&mut self, fields: &mut Fields<'_>) -> Result<TypeId> {
        let (value, known) = self.value(self.relative(fields)?);
        self.operands.push(value);
        match known {
            Some(ty) => Ok(ty),
            None => self.ty(fields),
        }
    }

    pub(super) fn absolute_operand(&mut self, fields: &mut Fields<'_>) -> Result<()> {
        self.operands.push(self.value(fields.next()? as u32).0);
        Ok(())
    }

    pub(super) fn metadata_operand(&mut self, fields: &mut Fields<'_>) -> Result<()> {
        self.operands.push(Value::Metadata(self.metadata.require(self.context, self.relative(fields)?.into())?));
        Ok(())
    }

    pub(super) fn block_operands(&mut self, numbers: &[u64]) -> Result<()> {
        for &number in numbers {
            self.operands.push(self.block(number)?);
        }
        Ok(())
    }

    pub(super) fn bundle(&mut self, fields: &mut Fields<'_>) -> Result<()> {
        self.operands.clear();
        self.operands.push(Value::Bundle(lookup(&self.module.bundle_tags, fields.next()?, "bundle tag")?));
        while let Some(&first) = fields.0.first() {
            if first == call::METADATA_MARKER {
                fields.next()?;
                self.metadata_operand(fields)?;
            } else {
                self.typed_operand(fields)?;
            }
        }
        self.bundles.append(&mut self.operands);
        Ok(())
    }
}
