//! The ad-hoc code signature, without which an arm64 Mac runs nothing: a hash of each page, and no certificate.

use crate::bytes::Append;
use crate::options::{Kind, Options};
use rayon::prelude::*;
use sha2::{Digest, Sha256};

const EMBEDDED_SIGNATURE: u32 = 0xFADE_0CC0;
const CODE_DIRECTORY: u32 = 0xFADE_0C02;
const VERSION_WITH_EXECUTABLE_SEGMENT: u32 = 0x20400;
const AD_HOC_AND_LINKER_SIGNED: u32 = 0x20002;
const SHA_256: u8 = 2;
const HASH_SIZE: usize = 32;
const PAGE_SHIFT: u8 = 12;
/// The container's header and its one index entry come before the directory, padded to eight bytes.
const DIRECTORY_AT: usize = 24;
const DIRECTORY_SIZE: usize = 88;

pub struct Signature {
    /// All before this is signed.
    pub start: usize,
    hashes_at: usize,
}

/// The output's name without its folder.
pub fn identifier(options: &Options) -> &[u8] {
    options.final_name().rsplit(|&byte| byte == b'/').next().unwrap_or_default()
}

impl Signature {
    /// Makes room at the end of the image, whose header must then describe it before it is written.
    pub fn reserve(options: &Options, image: &mut Vec<u8>) -> Self {
        image.align(16);
        let start = image.len();
        let hashes_at = (DIRECTORY_AT + DIRECTORY_SIZE + identifier(options).len() + 1).next_multiple_of(16);
        image.resize(start + hashes_at + start.div_ceil(1 << PAGE_SHIFT) * HASH_SIZE, 0);
        Self { start, hashes_at }
    }

    pub fn write(&self, options: &Options, text_size: u64, image: &mut [u8]) {
        let (signed, blob) = image.split_at_mut(self.start);
        let size = blob.len() as u32;
        let pages = signed.len().div_ceil(1 << PAGE_SHIFT) as u32;
        let container = [EMBEDDED_SIGNATURE, size, 1, 0, DIRECTORY_AT as u32, 0];
        let directory = [
            CODE_DIRECTORY,
            size - DIRECTORY_AT as u32,
            VERSION_WITH_EXECUTABLE_SEGMENT,
            AD_HOC_AND_LINKER_SIGNED,
            (self.hashes_at - DIRECTORY_AT) as u32,
            // The identifier's offset, then the numbers of special and of ordinary hashes.
            DIRECTORY_SIZE as u32,
            0,
            pages,
            self.start as u32,
            u32::from_be_bytes([HASH_SIZE as u8, SHA_256, 0, PAGE_SHIFT]),
        ];
        // Five unused fields, then the executable segment's offset and size, and whether it is a program's.
        let rest = [0, 0, 0, 0, text_size, u64::from(options.kind == Kind::Executable)];
        let words = container.into_iter().chain(directory).flat_map(u32::to_be_bytes);
        let fixed = words.chain(rest.into_iter().flat_map(u64::to_be_bytes)).chain(identifier(options).iter().copied());
        for (byte, value) in blob.iter_mut().zip(fixed) {
            *byte = value;
        }
        let hashes = blob[self.hashes_at..].par_chunks_mut(HASH_SIZE).zip(signed.par_chunks(1 << PAGE_SHIFT));
        hashes.for_each(|(hash, page)| hash.copy_from_slice(&Sha256::digest(page)));
    }
}
