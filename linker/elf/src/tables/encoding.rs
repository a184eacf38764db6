//! What the tables share in their encoding.

/// The size of an `Elf64_Sym` and of an `Elf64_Rela`.
pub const ENTRY_SIZE: u64 = 24;

pub fn put_u32s(bytes: &mut Vec<u8>, values: impl IntoIterator<Item = u32>) {
    bytes.extend(values.into_iter().flat_map(u32::to_le_bytes));
}
