//! What a compiler has left in the IR of a profile, instrumented or sampled, besides branch weights and entry counts.

use crate::engine::Program;
use ingot_bitcode::encodable;
use ingot_bitcode::ir::{Body, Context, InstId, MdId, Name};

/// The shares of all counts, in millionths, that LLVM takes hot code, and all but cold code, to make up.
const HOT_CUTOFF: u64 = 990_000;
const COLD_CUTOFF: u64 = 999_999;

/// The counts from which on code is hot, and up to which it is cold.
#[derive(Clone, Copy)]
pub struct Thresholds {
    pub hot: u64,
    pub cold: u64,
}

encodable!(struct Thresholds { hot, cold });

impl Thresholds {
    /// `None` without a profile. All files that were compiled with one profile have the same summary of it.
    pub fn of(program: &Program<'_>) -> Option<Self> {
        let context = program.context;
        let summary = program.sources.iter().find_map(|source| source.header.flag(context, "ProfileSummary"))?;
        let details = context.tuple_operands(summary).find_map(|entry| {
            let mut operands = context.tuple_operands(entry);
            let key = context.metadata_text(operands.next()?)?;
            operands.next().filter(|_| key == b"DetailedSummary")
        })?;
        let least_count = |wanted| {
            context.tuple_operands(details).find_map(|row| match integers(context, row)[..] {
                [cutoff, count, _] if cutoff >= wanted => Some(count),
                _ => None,
            })
        };
        let hot = least_count(HOT_CUTOFF)?.max(1);
        Some(Self { hot, cold: least_count(COLD_CUTOFF)?.min(hot - 1) })
    }
}

/// Where an indirect call went.
pub struct CallTargets {
    pub total: u64,
    /// The [`name_hash`] and the count of each, the most frequent first.
    pub targets: Vec<(u64, u64)>,
}

encodable!(struct CallTargets { total, targets });

impl CallTargets {
    pub fn of(context: &Context, body: &Body, call: InstId) -> Option<Self> {
        const INDIRECT_CALL: u64 = 0;
        /// Stands for the count of a target that the compiler has promoted already.
        const PROMOTED: u64 = u64::MAX;
        let node = body.attachment(call, Name::PROF)?;
        if context.metadata_text(context.tuple_operands(node).next()?)? != b"VP" {
            return None;
        }
        let [INDIRECT_CALL, total, ref pairs @ ..] = integers(context, node)[..] else { return None };
        let targets = pairs.chunks_exact(2).map(|pair| (pair[0], pair[1]));
        Some(Self { total, targets: targets.filter(|&(_, count)| count != PROMOTED).collect() })
    }
}

/// What a profile calls a function.
pub fn name_hash(name: &[u8]) -> u64 {
    use md5::Digest;
    let digest: [u8; 16] = md5::Md5::digest(name).into();
    u128::from_le_bytes(digest) as u64
}

fn integers(context: &Context, tuple: MdId) -> Vec<u64> {
    context.tuple_operands(tuple).filter_map(|operand| context.metadata_int(operand)).collect()
}
