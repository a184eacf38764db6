//! Writes the image: the sections' contents, then `__LINKEDIT`, the header, the UUID and the signature.

mod commands;
mod relocate;
mod signature;

pub use commands::header_size;

use crate::graph::Graph;
use crate::layout::Layout;
use crate::linkedit::Linkedit;
use ingot_diagnostics::{Diagnostic, Result};
use rayon::prelude::*;
use twox_hash::XxHash3_128;

pub fn image(graph: &Graph<'_>, layout: &Layout) -> Result<Vec<u8>> {
    let mut image = vec![0; layout.end.1 as usize];
    relocate::write_sections(graph, layout, &mut image)?;
    let linkedit = Linkedit::new(graph, layout, &mut image)?;
    for part in linkedit.parts().iter() {
        image.extend_from_slice(part);
    }
    let signature = graph.options.sign.then(|| signature::Signature::reserve(graph.options, &mut image));
    if u32::try_from(image.len()).is_err() {
        return Err(Diagnostic::new("the symbol table is too large for Mach-O").remedy("pass -S or -x").into());
    }
    let header = commands::header(graph, layout, &linkedit, signature.as_ref().map(|it| it.start), image.len());
    image[..header.bytes.len()].copy_from_slice(&header.bytes);
    if let Some(offset) = header.uuid_at {
        let uuid = uuid(&image, signature::identifier(graph.options));
        image[offset..][..16].copy_from_slice(&uuid);
    }
    if let Some(signature) = signature {
        signature.write(graph.options, layout.segments[0].file_size, &mut image);
    }
    Ok(image)
}

/// A hash of the contents and the file's name, since the system expects two programs never to share a UUID.
fn uuid(image: &[u8], name: &[u8]) -> [u8; 16] {
    let hashes: Vec<_> = image.par_chunks(1 << 20).map(|chunk| XxHash3_128::oneshot(chunk).to_le_bytes()).collect();
    let mut uuid = XxHash3_128::oneshot(&[hashes.as_flattened(), name].concat()).to_be_bytes();
    // The version and variant of a UUID that is made from a name.
    uuid[6] = uuid[6] & 0x0F | 0x30;
    uuid[8] = uuid[8] & 0x3F | 0x80;
    uuid
}
