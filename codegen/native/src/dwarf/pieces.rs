//! Joins the parts of a variable, each with its own ranges of code, into one location or a list of them.

use super::expressions::piece;
use crate::lir::Fragment;
use std::ops::Range;

pub enum Whereabouts {
    Nowhere,
    Always(Vec<u8>),
    Ranges(Vec<(Range<u32>, Vec<u8>)>),
    /// The offset of a label.
    Code(u32),
}

/// Where a part of a variable is in a range of code.
#[derive(Clone)]
pub struct Span {
    pub code: Range<u32>,
    pub fragment: Option<Fragment>,
    pub bytes: Vec<u8>,
}

/// `bits` is the size of the variable, or zero if that is unknown.
pub fn combine(mut spans: Vec<Span>, bits: u64, code_size: u32) -> Whereabouts {
    let ends = spans.iter().filter_map(|span| span.fragment).map(|(start, bits)| start.saturating_add(bits));
    let bits = ends.fold(bits, u64::max);
    spans.sort_by_key(|span| span.code.start);
    let mut bounds: Vec<u32> = spans.iter().flat_map(|span| [span.code.start, span.code.end]).collect();
    bounds.sort_unstable();
    bounds.dedup();
    let mut rest = spans.iter().peekable();
    let mut active: Vec<&Span> = Vec::new();
    let mut ranges: Vec<(Range<u32>, Vec<u8>)> = Vec::new();
    for pair in bounds.windows(2) {
        active.retain(|span| span.code.end > pair[0]);
        active.extend(std::iter::from_fn(|| rest.next_if(|span| span.code.start == pair[0])));
        active.sort_by_key(|span| span.fragment);
        if active.is_empty() {
            continue;
        }
        let bytes = join(&active, bits);
        match ranges.last_mut() {
            Some((last, same)) if last.end == pair[0] && *same == bytes => last.end = pair[1],
            _ => ranges.push((pair[0]..pair[1], bytes)),
        }
    }
    match ranges.as_mut_slice() {
        [] => Whereabouts::Nowhere,
        [(range, bytes)] if *range == (0..code_size) => Whereabouts::Always(std::mem::take(bytes)),
        _ => Whereabouts::Ranges(ranges),
    }
}

/// What is missing gets an empty piece. Without one at the end, gdb would take the rest for a pointer.
fn join(spans: &[&Span], size: u64) -> Vec<u8> {
    let mut bytes = Vec::new();
    let mut done = 0;
    for span in spans {
        let Some((start, bits)) = span.fragment else { return span.bytes.clone() };
        let Some(gap) = start.checked_sub(done) else { continue };
        bytes.extend(piece(gap));
        bytes.extend(&span.bytes);
        bytes.extend(piece(bits));
        done = start.saturating_add(bits);
    }
    bytes.extend(piece(size - done));
    bytes
}
