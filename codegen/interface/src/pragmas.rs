//! What the source asks of a loop, which bears on who compiles it and how.

use ingot_bitcode::ir::{Body, Context, InstId, Name};

/// Whether a branch closes a loop that a pragma wants vectorized, unrolled or the like.
pub fn has_loop_pragma(context: &Context, body: &Body, terminator: InstId) -> bool {
    let Some(hints) = body.attachment(terminator, Name::LOOP) else { return false };
    let hints = context.tuple_operands(hints);
    let mut names = hints.filter_map(|hint| context.metadata_text(context.tuple_operands(hint).next()?));
    names.any(|name| [&b".enable"[..], b".count", b".full", b".width"].iter().any(|ending| name.ends_with(ending)))
}
