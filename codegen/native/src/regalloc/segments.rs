//! Sets of positions, as sorted lists of disjoint ranges.

use smallvec::SmallVec;

/// From `start` up to just before `end`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Segment {
    pub start: u32,
    pub end: u32,
}

pub type Segments = SmallVec<[Segment; 2]>;

pub fn overlap(a: &[Segment], b: &[Segment]) -> bool {
    let (few, many) = if a.len() <= b.len() { (a, b) } else { (b, a) };
    few.iter().any(|own| first_after(many, own.start).is_some_and(|other| other.start < own.end))
}

/// The first segment that ends after a position.
pub fn first_after(segments: &[Segment], position: u32) -> Option<&Segment> {
    segments.get(segments.partition_point(|segment| segment.end <= position))
}

pub fn covers(segments: &[Segment], position: u32) -> bool {
    first_after(segments, position).is_some_and(|segment| segment.start <= position)
}

pub fn merge(a: &[Segment], b: &[Segment]) -> Segments {
    let mut all = Segments::with_capacity(a.len() + b.len());
    let mut b = b.iter().copied().peekable();
    for &own in a {
        while let Some(other) = b.next_if(|other| other.start < own.start) {
            push(&mut all, other);
        }
        push(&mut all, own);
    }
    for other in b {
        push(&mut all, other);
    }
    all
}

/// Adds a segment that starts no earlier than the last.
pub fn push(segments: &mut Segments, segment: Segment) {
    match segments.last_mut() {
        Some(last) if last.end >= segment.start => last.end = last.end.max(segment.end),
        _ => segments.push(segment),
    }
}

/// The union of segments in any order. The list is left sorted.
pub fn normalize(unsorted: &mut [Segment]) -> Segments {
    unsorted.sort_unstable();
    let mut all = Segments::new();
    for &segment in unsorted.iter() {
        push(&mut all, segment);
    }
    all
}
