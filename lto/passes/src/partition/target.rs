//! When a partition's object is plain enough for the driver to rewrite its debug info.

/// An object with more might need extended section numbers.
pub const MAX_PLAIN_DEFINITIONS: usize = 10_000;

/// Whether the target's line tables are in 64-bit little-endian ELF, with no relocations for code that may shrink.
pub fn is_plain_elf(triple: &str) -> bool {
    (triple.starts_with("x86_64-") || triple.starts_with("aarch64-"))
        && triple.contains("-linux")
        && !triple.ends_with("32")
}

/// Assembler directives may be in either case.
pub fn contains(text: &[u8], word: &str) -> bool {
    text.windows(word.len()).any(|window| window.eq_ignore_ascii_case(word.as_bytes()))
}
