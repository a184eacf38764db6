//! IR to bitcode.
//!
//! Everything is numbered in the order that a walk over the module first meets it, so the bytes depend on the
//! module alone and never on interner ids. All constants and metadata nodes stand at module level.

mod constants;
mod function;
mod instruction;
mod metadata;
mod module;
mod numbering;
mod placeholders;
mod tables;
mod view;

pub use placeholders::Placeholders;
pub use view::View;

use crate::bitstream::Sink;
use crate::bitstream::codes::{self, block, identification};
use crate::ir::{Context, Module};
use numbering::Numbering;
use std::cell::RefCell;

pub fn write_module(context: &Context, module: &Module) -> Vec<u8> {
    let globals = module.ids().zip(&module.globals).collect();
    write_view(context, &View { header: &module.header, globals, substitute: &|id| id })
}

/// # Panics
/// If code or data refers to a global that the view lacks, or a body is not valid.
pub fn write_view(context: &Context, view: &View<'_>) -> Vec<u8> {
    write(&Numbering::new(context, view))
}

/// As [`write_view`], with placeholders for the line numbers and file checksums of its debug info.
pub fn write_view_with_placeholders(context: &Context, view: &View<'_>) -> (Vec<u8>, Placeholders) {
    let mut numbering = Numbering::new(context, view);
    numbering.placeholder_table = Some(RefCell::default());
    (write(&numbering), numbering.placeholder_table.unwrap_or_default().into_inner().placeholders)
}

fn write(numbering: &Numbering<'_>) -> Vec<u8> {
    let mut sink = Sink::default();
    sink.fixed(u32::from_le_bytes(*b"BC\xC0\xDE").into(), 32);
    sink.block(block::IDENTIFICATION, |sink| {
        // It tells readers which dialect this is.
        let producer = format!("LLVM{}.1.0-ingot", numbering.dialect().major());
        sink.text_record(identification::PRODUCER, producer.as_bytes());
        sink.record(identification::EPOCH, &[0]);
    });
    let strings = sink.block(block::MODULE, |sink| module::write(sink, numbering));
    sink.block(block::STRING_TABLE, |sink| sink.blob_record(codes::ENTRY, &[], &strings));
    sink.finish()
}
