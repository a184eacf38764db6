use crate::*;
use ingot_bitcode::ir::*;
pub struct DebugInfo<'a>(&'a u8);
pub fn check_units(_: &Context, _: &Header) -> Result<(), Obstacle> { Ok(()) }
impl DebugInfo<'_> {
    pub fn new(_: &Partition<'_>, _: &unit::Unit<'_>) -> Result<Option<Self>, Obstacle> { Ok(None) }
    pub fn write(self, _: &mut unit::Unit<'_>) -> Result<(), Obstacle> { Ok(()) }
    pub fn add_function(&mut self, _: &mut unit::Unit<'_>, _: &Global, _: elf::SectionId, _: &lir::Function, _: &generate::Generated, _: &machine::Assembled) -> Result<(), Obstacle> { Ok(()) }
}
