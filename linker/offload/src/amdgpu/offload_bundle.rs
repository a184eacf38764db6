//! clang's offload bundle, in which HIP's runtime finds the code object of each architecture.

use crate::bytes::{number, part, skip_zeros};

/// It also starts the name of each section in which clang's old driver keeps an object's device code.
pub const MAGIC: &[u8] = b"__CLANG_OFFLOAD_BUNDLE__";
/// That of a bundle compressed by `--offload-compress`.
pub const COMPRESSED_MAGIC: &[u8] = b"CCOB";
/// The runtime maps code objects straight from the file.
pub const ALIGNMENT: usize = 4096;
/// clang's tools expect an entry for the host. It is empty, and its triple is never used.
const HOST: &str = "host-x86_64-unknown-linux-gnu-";

/// Each item is a target ID and its code object.
pub fn write(code_objects: &[(String, Vec<u8>)]) -> Vec<u8> {
    let mut items = vec![(HOST.to_owned(), &[][..])];
    // Runtimes before ROCm 6 read the features in the ID only after `hipv4`.
    items.extend(code_objects.iter().map(|(id, bytes)| (format!("hipv4-amdgcn-amd-amdhsa--{id}"), &bytes[..])));
    let header_size = MAGIC.len() + 8 + items.iter().map(|(id, _)| 24 + id.len()).sum::<usize>();
    let mut header = [MAGIC, &(items.len() as u64).to_le_bytes()].concat();
    let mut bundle = vec![0; header_size];
    for (id, bytes) in items {
        bundle.resize(bundle.len().next_multiple_of(ALIGNMENT), 0);
        for field in [bundle.len(), bytes.len(), id.len()] {
            header.extend((field as u64).to_le_bytes());
        }
        header.extend(id.as_bytes());
        bundle.extend(bytes);
    }
    bundle[..header_size].copy_from_slice(&header);
    bundle
}

/// The ID and the contents of each item of one or more bundles in a row. `None` if they are damaged.
pub fn read(mut bytes: &[u8]) -> Option<Vec<(&str, &[u8])>> {
    let mut items = Vec::new();
    while !bytes.is_empty() {
        let count = number(bytes.strip_prefix(MAGIC)?, 0, 8)?;
        let mut position = MAGIC.len() as u64 + 8;
        let mut end = position;
        for _ in 0..count {
            let offset = number(bytes, position, 8)?;
            let contents = part(bytes, offset, number(bytes, position + 8, 8)?)?;
            let id = part(bytes, position + 24, number(bytes, position + 16, 8)?)?;
            items.push((str::from_utf8(id).ok()?, contents));
            position += 24 + id.len() as u64;
            end = end.max(position).max(offset + contents.len() as u64);
        }
        bytes = skip_zeros(&bytes[end as usize..]);
    }
    Some(items)
}

/// The kind, the triple and the architecture in an ID such as `hip-amdgcn-amd-amdhsa--gfx90a:xnack+`.
pub fn split_id(id: &str) -> (&str, &str, &str) {
    let (kind, rest) = id.split_once('-').unwrap_or((id, ""));
    // Whether the triple has three parts or four differs between releases.
    match rest.find("-gfx").or_else(|| rest.rfind('-')) {
        Some(dash) => (kind, rest[..dash].trim_end_matches('-'), &rest[dash + 1..]),
        None => (kind, rest, ""),
    }
}
