//! Turns the one relocatable object that LLVM writes for an AMD GPU into a code object: the shared ELF file that
//! ROCm's loader takes.
//!
//! Symbols are resolved by then, and nothing can be interposed on a GPU. So every reference is settled here, and the
//! loader only adds its base address to pointers in data. The kernel descriptors (`NAME.kd`) and the note with the
//! metadata come from LLVM; the loader finds them through the dynamic symbols and the note segment.

mod input;
mod layout;
mod relocate;
mod tables;
mod write;

use crate::amdgpu::TargetId;
use input::Object;
use layout::Layout;
use relocate::Needs;
use tables::Tables;

/// The bits of `e_flags` that name the processor.
const MACHINE: u32 = 0xFF;
/// Where `e_flags` has two bits for `sramecc` and for `xnack`: unsupported, either, off or on.
const MODE_SHIFTS: [u32; 2] = [10, 8];

pub enum Failure {
    Undefined(Vec<Vec<u8>>),
    /// LLVM has compiled for something else than it was asked to, which it does with no more than a remark.
    UnknownTarget,
    Other(String),
}

pub fn link(relocatable: &[u8], id: &TargetId) -> Result<Vec<u8>, Failure> {
    let object = Object::read(relocatable).ok_or_else(|| Failure::Other("LLVM's object is malformed".into()))?;
    check_target(object.flags, id)?;
    let mut layout = Layout::gather(&object)?;
    let needs = Needs::scan(&object, &layout)?;
    let tables = Tables::reserve(&object, &needs, &mut layout);
    layout.assign_addresses();
    let pointers = relocate::apply(&object, &needs, tables.got, &mut layout)?;
    tables.fill(&object, &pointers, &mut layout);
    Ok(write::file(&object, &layout))
}

fn check_target(flags: u32, id: &TargetId) -> Result<(), Failure> {
    let mut modes = id.sramecc_and_xnack().into_iter().zip(MODE_SHIFTS);
    let has_modes = modes.all(|(mode, shift)| mode.is_none_or(|is_on| flags >> shift & 3 == 2 + u32::from(is_on)));
    if flags & MACHINE != 0 && has_modes { Ok(()) } else { Err(Failure::UnknownTarget) }
}

/// Appends little-endian fields, each given as its width in bytes and its value.
fn put(out: &mut Vec<u8>, fields: &[(usize, u64)]) {
    for &(width, value) in fields {
        out.extend(&value.to_le_bytes()[..width]);
    }
}
