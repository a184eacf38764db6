//! Picks one processor's part of a universal file.

use super::error::{FileError, FileResult};
use crate::target::{Cpu, cpu_name};
use object::read::macho::{FatArch, MachOFatFile};

/// Any other file comes back whole.
pub fn slice(bytes: &[u8], cpu: Cpu) -> FileResult<&[u8]> {
    match bytes {
        [0xCA, 0xFE, 0xBA, 0xBE, ..] => choose::<object::macho::FatArch32>(bytes, cpu),
        [0xCA, 0xFE, 0xBA, 0xBF, ..] => choose::<object::macho::FatArch64>(bytes, cpu),
        _ => Ok(bytes),
    }
}

fn choose<Part: FatArch>(bytes: &[u8], cpu: Cpu) -> FileResult<&[u8]> {
    let parts = MachOFatFile::<Part>::parse(bytes)?.arches();
    let (kind, subtype) = cpu.numbers();
    let fitting = parts.iter().filter(|part| part.cputype() == kind);
    match fitting.min_by_key(|part| part.cpusubtype() & !object::macho::CPU_SUBTYPE_MASK != subtype) {
        Some(part) => Ok(part.data(bytes)?),
        None => {
            let names: Vec<String> = parts.iter().map(|part| cpu_name(part.cputype(), part.cpusubtype())).collect();
            Err(FileError::Foreign(names.join(" and ")))
        }
    }
}
