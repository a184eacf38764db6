//! What the default layout and a scripted one both start from, and the rules that both follow.

use crate::program::Program;
use crate::prune::Kept;
use crate::sections::{OutputSection, Rank};
use crate::tables::Tables;
use ingot_diagnostics::{Diagnostic, Result};

const ADDRESS_SPACE: u64 = 1 << 47;

/// What every way of laying out starts from.
#[derive(Clone, Copy)]
pub(super) struct LayoutInputs<'m, 'a> {
    pub program: &'m Program<'a>,
    pub kept: &'m Kept,
    pub tables: &'m Tables<'m>,
    pub base: u64,
    pub page_size: u64,
    pub common_page_size: u64,
}

pub(super) fn check_size(sections: &[OutputSection<'_>]) -> Result<()> {
    match sections.iter().fold(0_u64, |total, section| total.saturating_add(section.size)) {
        ..=ADDRESS_SPACE => Ok(()),
        _ => Err(Diagnostic::new("the output is larger than the address space").into()),
    }
}

/// The TLS template as a whole must be aligned for each of its parts.
pub(super) fn align_thread_locals<'s, 'a: 's>(sections: impl Iterator<Item = &'s mut OutputSection<'a>>) {
    let mut parts: Vec<_> = sections.filter(|it| matches!(it.rank, Rank::TlsData | Rank::TlsZeros)).collect();
    if let Some(alignment) = parts.iter().map(|section| section.alignment).max() {
        parts[0].alignment = alignment;
    }
}
