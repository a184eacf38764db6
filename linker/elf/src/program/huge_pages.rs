//! Huge pages for the few large tables of a link, whose page faults would otherwise take longer than filling them.

use std::mem::MaybeUninit;

/// Advises the kernel about memory that is about to be filled completely. Only the huge pages that lie wholly within it
/// are asked for, so a small table costs no more memory.
#[cfg(target_os = "linux")]
pub fn prefer_huge_pages<T>(memory: &mut [MaybeUninit<T>]) {
    const HUGE_PAGE: usize = 2 << 20;
    let start = memory.as_mut_ptr().cast::<u8>();
    let skipped = start.addr().next_multiple_of(HUGE_PAGE) - start.addr();
    let length = size_of_val(memory).saturating_sub(skipped) / HUGE_PAGE * HUGE_PAGE;
    if length > 0 {
        // SAFETY: the range lies within `memory`, and this advice changes no contents. A refusal does no harm.
        unsafe { libc::madvise(start.add(skipped).cast(), length, libc::MADV_HUGEPAGE) };
    }
}

#[cfg(not(target_os = "linux"))]
pub fn prefer_huge_pages<T>(_: &mut [MaybeUninit<T>]) {}
