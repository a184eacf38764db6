//! `--compress-debug-sections`. Each section is cut into shards that threads compress by themselves.

use super::blocks::{cut, fill};
use crate::arch::Arch;
use crate::layout::Image;
use crate::sections::OutputSection;
use ingot_diagnostics::Result;
use ingot_linker_common::collect::all_or_errors;
use miniz_oxide::deflate::core::{self as deflate, CompressorOxide, TDEFLFlush};
use object::{LittleEndian as LE, U32, U64, elf, pod};
use rayon::prelude::*;

const SHARD_SIZE: usize = 1 << 20;
/// Deflate with a 32 KiB window, at its fastest.
const ZLIB_HEADER: [u8; 2] = [0x78, 0x01];

/// The new contents of each debug section that gets smaller, with its index.
pub fn compress<A: Arch>(image: &Image<'_>, format: u32) -> Result<Vec<(usize, Vec<u8>)>> {
    let sections = image.layout.sections.par_iter().enumerate();
    let debug =
        sections.filter(|(_, it)| it.name.starts_with(b".debug_") && !it.has(elf::SHF_ALLOC) && it.file_size() > 0);
    let packed = all_or_errors(debug.map(|(index, section)| {
        let bytes = pack(&contents::<A>(image, section)?, section.alignment, format);
        Ok(((bytes.len() as u64) < section.size).then_some((index, bytes)))
    }))?;
    Ok(packed.into_iter().flatten().collect())
}

fn contents<A: Arch>(image: &Image<'_>, section: &OutputSection<'_>) -> Result<Vec<u8>> {
    let blocks = all_or_errors(cut(image, section).into_par_iter().map(|block| {
        let mut buffer = Vec::new();
        fill::<A>(image, &block, &mut buffer)?;
        Ok((block.start as usize, buffer))
    }))?;
    let mut bytes = vec![0; section.size as usize];
    for (start, block) in blocks {
        bytes[start..][..block.len()].copy_from_slice(&block);
    }
    Ok(bytes)
}

fn pack(bytes: &[u8], alignment: u64, format: u32) -> Vec<u8> {
    let header = elf::CompressionHeader64 {
        ch_type: U32::new(LE, format),
        ch_reserved: U32::new(LE, 0),
        ch_size: U64::new(LE, bytes.len() as u64),
        ch_addralign: U64::new(LE, alignment),
    };
    let shards = bytes.par_chunks(SHARD_SIZE).enumerate().map(|(index, shard)| match format {
        elf::ELFCOMPRESS_ZSTD => ruzstd::encoding::compress_to_vec(shard, ruzstd::encoding::CompressionLevel::Fastest),
        _ => deflate_shard(shard, (index + 1) * SHARD_SIZE >= bytes.len()),
    });
    let shards = shards.collect::<Vec<_>>().concat();
    match format {
        elf::ELFCOMPRESS_ZSTD => [pod::bytes_of(&header), &shards].concat(),
        _ => [pod::bytes_of(&header), &ZLIB_HEADER, &shards, &adler2::adler32_slice(bytes).to_be_bytes()].concat(),
    }
}

/// A flush ends on a byte boundary, so the shards join into one stream.
fn deflate_shard(shard: &[u8], is_last: bool) -> Vec<u8> {
    let mut compressor = Box::new(CompressorOxide::new(deflate::create_comp_flags_from_zip_params(1, -15, 0)));
    let mut packed = Vec::new();
    deflate::compress_to_output(
        &mut compressor,
        shard,
        if is_last { TDEFLFlush::Finish } else { TDEFLFlush::Sync },
        |bytes| {
            packed.extend(bytes);
            true
        },
    );
    packed
}
