//! A module's own assembly text, and the processors that its fragments are written for.

use super::Header;

/// What the assembler may assume. Empty means the code generator's default.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct AsmTarget {
    pub features: Vec<u8>,
    pub cpu: Vec<u8>,
}

crate::encodable!(struct AsmTarget { features, cpu });

static DEFAULT: AsmTarget = AsmTarget { features: Vec::new(), cpu: Vec::new() };

impl AsmTarget {
    const FEATURES: &str = "target_features";
    const CPU: &str = "target_cpu";

    /// The keys and values of those that are set, in LLVM's order.
    pub(crate) fn properties(&self) -> impl Iterator<Item = (&'static str, &[u8])> {
        let all = [(Self::FEATURES, &self.features[..]), (Self::CPU, &self.cpu[..])];
        all.into_iter().filter(|(_, value)| !value.is_empty())
    }

    pub(crate) fn property_mut(&mut self, key: &[u8]) -> Option<&mut Vec<u8>> {
        match str::from_utf8(key).ok()? {
            Self::FEATURES => Some(&mut self.features),
            Self::CPU => Some(&mut self.cpu),
            _ => None,
        }
    }
}

impl Header {
    /// The runs of [`Self::asm`] that have one target each. None is empty.
    pub fn asm_fragments(&self) -> impl Iterator<Item = (&[u8], &AsmTarget)> {
        let changes = || self.asm_targets.iter().map(|(start, target)| (self.asm.len().min(*start), target));
        let starts = std::iter::once((0, &DEFAULT)).chain(changes());
        let ends = changes().map(|(start, _)| start).chain([self.asm.len()]);
        let fragments = starts.zip(ends).map(|((start, target), end)| (&self.asm[start..end], target));
        fragments.filter(|(text, _)| !text.is_empty())
    }

    pub fn append_asm(&mut self, text: &[u8], target: &AsmTarget) {
        append_asm(&mut self.asm, &mut self.asm_targets, text, target);
    }

    pub fn append_asm_of(&mut self, other: &Self) {
        for (text, target) in other.asm_fragments() {
            self.append_asm(text, target);
        }
    }
}

pub(crate) fn append_asm(all: &mut Vec<u8>, targets: &mut Vec<(usize, AsmTarget)>, text: &[u8], target: &AsmTarget) {
    let current = targets.last().map_or(&DEFAULT, |(_, current)| current);
    if !text.is_empty() && current != target {
        targets.push((all.len(), target.clone()));
    }
    all.extend_from_slice(text);
}
