//! Context-sensitive PGO with the passes of ordinary PGO, which are the only ones that have a name in a pipeline.
//!
//! The two kinds differ in one bit of each function's hash. So Ingot sets that bit in the counters that the ordinary pass
//! has placed. To use such counts, it gives the ordinary pass a copy of the profile in which the two kinds have changed
//! places.

use crate::module::Module;
use ingot_diagnostics::{Diagnostic, Result};
use std::fs::File;
use std::io::{Read, Write};
use std::iter::successors;
use tempfile::NamedTempFile;

const CONTEXT_SENSITIVE_HASH: u64 = 1 << 60;
const MAGIC: u64 = 0x8169_666f_7270_6cff;
/// In the header's version.
const HAS_CONTEXT_SENSITIVE_COUNTS: u64 = 1 << 57;

/// Follows `pgo-instr-gen`.
pub fn mark_counters(module: &Module) {
    let api = module.api;
    for intrinsic in module.functions().filter(|function| function.name().starts_with(b"llvm.instrprof.")) {
        // SAFETY: every user of such an intrinsic is a call of it, whose second argument is the hash as an integer.
        unsafe {
            let uses =
                successors((api.LLVMGetFirstUse)(intrinsic.raw).non_null(), |&it| (api.LLVMGetNextUse)(it).non_null());
            for call in uses.map(|it| (api.LLVMGetUser)(it)) {
                let hash = (api.LLVMGetOperand)(call, 1);
                let marked = (api.LLVMConstIntGetZExtValue)(hash) | CONTEXT_SENSITIVE_HASH;
                (api.LLVMSetOperand)(call, 1, (api.LLVMConstInt)((api.LLVMTypeOf)(hash), marked, 0));
            }
        }
    }
    // The compiler has defined this variable to say which kind the program counts, and the pass has added its own.
    let added =
        module.objects().filter(|it| it.name().starts_with(b"__llvm_profile_raw_version") && !it.is_used()).last();
    if let Some(added) = added {
        // SAFETY: it is a live variable without users.
        unsafe { (api.LLVMDeleteGlobal)(added.raw) }
    }
}

/// clang names every profile to the linker, in case it has such counts.
pub fn has_counts(path: &str) -> bool {
    let mut header = [0; 16];
    File::open(path).and_then(|mut file| file.read_exact(&mut header)).is_ok()
        && word(&header, 0) == Some(MAGIC)
        && word(&header, 8).is_some_and(|version| version & HAS_CONTEXT_SENSITIVE_COUNTS != 0)
}

/// A copy in which the context-sensitive counts pass for the ordinary ones.
pub fn swapped_copy(path: &str) -> Result<NamedTempFile> {
    let problem = |cause: &dyn std::fmt::Display| Diagnostic::new(format!("cannot use the profile {path}: {cause}"));
    let mut bytes = std::fs::read(path).map_err(|error| problem(&error))?;
    if swap_kinds(&mut bytes).is_none() {
        return Err(problem(&"it is damaged, or of an unknown version")
            .remedy("merge it again with llvm-profdata")
            .into());
    }
    let mut copy = NamedTempFile::new().map_err(|error| problem(&error))?;
    copy.write_all(&bytes).map_err(|error| problem(&error))?;
    Ok(copy)
}

fn word(bytes: &[u8], at: usize) -> Option<u64> {
    Some(u64::from_le_bytes(*bytes.get(at..)?.first_chunk()?))
}

fn size(bytes: &[u8], at: usize) -> Option<usize> {
    usize::try_from(word(bytes, at)?).ok().filter(|&size| size <= bytes.len())
}

/// An indexed profile is a header, a summary of each kind, and a hash table whose buckets follow each other.
fn swap_kinds(bytes: &mut [u8]) -> Option<()> {
    let version = word(bytes, 8)? as u32;
    let header_words = match version {
        10 | 11 => 8,
        12..=14 => 9,
        _ => return None,
    };
    let summary_end = |start: usize| Some(start + 8 * (2 + size(bytes, start)? + 3 * size(bytes, start + 8)?));
    let start = 8 * header_words;
    let middle = summary_end(start)?;
    let mut at = summary_end(middle)?;
    bytes.get_mut(start..at)?.rotate_left(middle - start);
    let mut names_left = size(bytes, size(bytes, 32)? + 8)?;
    while names_left > 0 {
        let in_bucket = u16::from_le_bytes(*bytes.get(at..)?.first_chunk()?).into();
        names_left = names_left.checked_sub(in_bucket)?;
        at += 2;
        for _ in 0..in_bucket {
            let records = at + 24 + size(bytes, at + 8)?;
            at = records + size(bytes, at + 16)?;
            swap_hashes(bytes.get_mut(records..at)?, version)?;
        }
    }
    Some(())
}

/// Each record of a name is a hash, counters, from version 11 on a bitmap, and the profiled values.
fn swap_hashes(records: &mut [u8], version: u32) -> Option<()> {
    let mut at = 0;
    while at < records.len() {
        let hash = word(records, at)? ^ CONTEXT_SENSITIVE_HASH;
        records[at..at + 8].copy_from_slice(&hash.to_le_bytes());
        at += 16 + 8 * size(records, at + 8)?;
        if version >= 11 {
            at += 8 + 8 * size(records, at)?;
        }
        at += word(records, at)? as u32 as usize;
    }
    Some(())
}
