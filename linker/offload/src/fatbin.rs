//! NVIDIA's container for the PTX and cubins of several architectures.

use crate::bytes::{number, part, skip_zeros};
use crate::image::sections_named;
use crate::ptx::{DebugInfo, directive};
use crate::sm::{Compatibility, Sm};
use std::io::Read;

pub const MAGIC: [u8; 4] = 0xBA55_ED50_u32.to_le_bytes();
const HEADER_SIZE: u64 = 16;
const ENTRY_HEADER_SIZE: usize = 64;

/// 64-bit code for a Linux host.
const ALWAYS: u64 = 0x11;
const DEBUG: u64 = 0x2;
const LZ4: u64 = 0x2000;
const ZSTD: u64 = 0x8000;
const ARCH_SPECIFIC: u64 = 0x10_0000;
const FAMILY_SPECIFIC: u64 = 0x20_0000;
const HAS_COMPATIBILITY_NOTES: u64 = 0x100_0000;
/// Far above real device code; a damaged length must not ask for more memory.
const MAX_UNPACKED: u64 = 1 << 30;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Kind {
    Ptx,
    Cubin,
    /// NVIDIA's own IR, and whatever else may come.
    Other(u16),
}

/// nvcc's `--compress-mode=speed` is LZ4, and its other modes are zstd, which drivers read since CUDA 12.4.
#[derive(Clone, Copy, Default, clap::ValueEnum)]
pub enum Compression {
    #[default]
    None,
    Lz4,
    Zstd,
}

pub struct Entry {
    pub kind: Kind,
    pub arch: Sm,
    pub bytes: Vec<u8>,
    /// It is for a debugger, and so not optimized.
    pub is_debug: bool,
}

impl Entry {
    pub fn of_ptx(bytes: Vec<u8>, arch: Sm) -> Self {
        Self { kind: Kind::Ptx, arch, is_debug: DebugInfo::of(&bytes) == DebugInfo::Full, bytes }
    }
}

pub fn write(entries: &[Entry], compression: Compression) -> Vec<u8> {
    let body: Vec<u8> = entries.iter().flat_map(|entry| write_entry(entry, compression)).collect();
    [&MAGIC[..], &1u16.to_le_bytes(), &(HEADER_SIZE as u16).to_le_bytes(), &(body.len() as u64).to_le_bytes(), &body]
        .concat()
}

/// The flag and the bytes, unless they would be no fewer.
fn pack(payload: &[u8], compression: Compression) -> Option<(u64, Vec<u8>)> {
    let (flag, packed) = match compression {
        Compression::None => return None,
        Compression::Lz4 => (LZ4, lz4_flex::compress(payload)),
        Compression::Zstd => {
            (ZSTD, ruzstd::encoding::compress_to_vec(payload, ruzstd::encoding::CompressionLevel::Fastest))
        }
    };
    (packed.len() < payload.len()).then_some((flag, packed))
}

fn write_entry(entry: &Entry, compression: Compression) -> Vec<u8> {
    let mut flags = ALWAYS | [0, FAMILY_SPECIFIC, ARCH_SPECIFIC][entry.arch.compatibility as usize];
    if entry.is_debug {
        flags |= DEBUG;
    }
    // What follows the header, and where: the options for the driver's compiler, which PTX must have even if they are
    // empty, or the notes of a cubin after empty options.
    let options: String;
    let (code, version, extra) = match entry.kind {
        Kind::Ptx => {
            let version = directive(&entry.bytes, ".version").and_then(|version| version.split_once('.'));
            let (major, minor) = version.unwrap_or_default();
            options = DebugInfo::of(&entry.bytes).options().iter().flat_map(|option| [option, " "]).collect();
            (1, [minor, major].map(|part| part.parse().unwrap_or(0)), Some((0, options.as_bytes())))
        }
        Kind::Cubin => {
            let mut notes = None;
            if entry.arch.number >= 100 {
                notes = sections_named(&entry.bytes, b".nv.compat").and_then(|found| found.first().copied());
            }
            if notes.is_some() {
                flags |= HAS_COMPATIBILITY_NOTES;
            }
            let abi_version = number(&entry.bytes, 8, 1).unwrap_or(0);
            (2, [abi_version, 1], notes.map(|notes| (1, notes)))
        }
        Kind::Other(code) => (code.into(), [0, 0], None),
    };
    let padded = |length: usize| length.next_multiple_of(8);
    let header_size = ENTRY_HEADER_SIZE + extra.map_or(0, |(_, extra)| 8 + padded(extra.len() + 1));
    let mut payload = entry.bytes.clone();
    if entry.kind == Kind::Ptx {
        payload.push(0);
    }
    let mut unpacked_size = None;
    if let Some((flag, packed)) = pack(&payload, compression) {
        flags |= flag;
        unpacked_size = Some(std::mem::replace(&mut payload, packed).len());
    }
    let payload_size = padded(payload.len());
    let mut out = vec![0; header_size + payload_size];
    let mut put =
        |offset: usize, width: usize, value: u64| out[offset..][..width].copy_from_slice(&value.to_le_bytes()[..width]);
    put(0, 2, code);
    put(2, 2, 0x0101);
    put(4, 4, header_size as u64);
    put(8, 8, payload_size as u64);
    put(24, 2, version[0]);
    put(26, 2, version[1]);
    put(28, 4, entry.arch.number.into());
    put(40, 8, flags);
    if let Some(unpacked_size) = unpacked_size {
        put(16, 4, payload.len() as u64);
        put(56, 8, unpacked_size as u64);
    }
    if let Some((start, extra)) = extra {
        put(20, 4, ENTRY_HEADER_SIZE as u64);
        put(ENTRY_HEADER_SIZE, 4, ENTRY_HEADER_SIZE as u64 + 8);
        put(ENTRY_HEADER_SIZE + 4, 4, extra.len() as u64);
        out[ENTRY_HEADER_SIZE + 8 + start..][..extra.len()].copy_from_slice(extra);
    }
    out[header_size..][..payload.len()].copy_from_slice(&payload);
    out
}

/// The entries of one or more fatbins in a row. `None` if they are damaged.
pub fn read(mut bytes: &[u8]) -> Option<Vec<Entry>> {
    let mut entries = Vec::new();
    while !bytes.is_empty() {
        let start = number(bytes, 6, 2).filter(|&size| bytes.starts_with(&MAGIC) && size >= HEADER_SIZE)?;
        let mut body = part(bytes, start, number(bytes, 8, 8)?)?;
        bytes = skip_zeros(&bytes[start as usize + body.len()..]);
        while !body.is_empty() {
            let header = part(body, 0, number(body, 4, 4).filter(|&size| size >= 48)?)?;
            let payload = part(body, header.len() as u64, number(header, 8, 8)?)?;
            entries.push(read_entry(header, payload)?);
            body = &body[header.len() + payload.len()..];
        }
    }
    Some(entries)
}

fn read_entry(header: &[u8], payload: &[u8]) -> Option<Entry> {
    let flags = number(header, 40, 8)?;
    let mut bytes = if flags & (LZ4 | ZSTD) == 0 { payload.to_vec() } else { unpack(header, payload, flags)? };
    let kind = match number(header, 0, 2)? {
        1 => Kind::Ptx,
        2 => Kind::Cubin,
        other => Kind::Other(other as u16),
    };
    while bytes.pop_if(|byte| kind == Kind::Ptx && *byte == 0).is_some() {}
    let compatibility = match flags {
        _ if flags & ARCH_SPECIFIC != 0 => Compatibility::None,
        _ if flags & FAMILY_SPECIFIC != 0 => Compatibility::Family,
        _ => Compatibility::AllLater,
    };
    let arch = Sm { number: number(header, 28, 4)? as u32, compatibility };
    Some(Entry { kind, arch, bytes, is_debug: flags & DEBUG != 0 })
}

fn unpack(header: &[u8], payload: &[u8], flags: u64) -> Option<Vec<u8>> {
    let packed = part(payload, 0, number(header, 16, 4)?)?;
    let size = number(header, 56, 8).filter(|&size| size <= MAX_UNPACKED)?;
    let mut bytes = Vec::new();
    if flags & ZSTD != 0 {
        ruzstd::decoding::StreamingDecoder::new(packed).ok()?.take(size).read_to_end(&mut bytes).ok()?;
    } else if size <= 255 * packed.len() as u64 {
        bytes = lz4_flex::decompress(packed, size as usize).ok()?;
    }
    (bytes.len() as u64 == size).then_some(bytes)
}
