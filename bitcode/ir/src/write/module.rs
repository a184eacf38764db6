//! The module block, and the records of its globals.

use super::numbering::Numbering;
use super::{constants, function, metadata, tables};
use crate::bitstream::Sink;
use crate::bitstream::codes::{block, module as code};
use crate::ir::{ConstId, Global, GlobalKind, Name};
use crate::read::GlobalFields;

/// Returns the string table.
pub(super) fn write(sink: &mut Sink, numbering: &Numbering<'_>) -> Vec<u8> {
    let context = numbering.context;
    let header = numbering.view.header;
    let mut strings = Vec::new();
    let mut add_string = |name: Name| {
        let text = context.text(name);
        strings.extend_from_slice(text);
        [(strings.len() - text.len()) as u64, text.len() as u64]
    };
    sink.record(code::VERSION, &[2]);
    sink.block(block::TYPES, |sink| tables::write_types(sink, numbering));
    tables::write_attributes(sink, numbering);
    for comdat in &numbering.comdats.items {
        let [offset, size] = add_string(comdat.name);
        sink.record(code::COMDAT, &[offset, size, comdat.kind as u64]);
    }
    let texts = [(code::TRIPLE, header.triple.as_bytes()), (code::DATA_LAYOUT, header.data_layout.as_bytes())];
    for (code, text) in texts {
        if !text.is_empty() {
            sink.text_record(code, text);
        }
    }
    for (text, target) in header.asm_fragments() {
        for (key, value) in target.properties() {
            sink.text_record(code::ASM_PROPERTY, &[key.as_bytes(), b"\0", value].concat());
        }
        sink.text_record(code::ASM, text);
    }
    sink.text_record(code::SOURCE_FILENAME, &header.source_filename);
    for &name in &numbering.sections.items[1..] {
        sink.text_record(code::SECTION_NAME, context.text(name));
    }
    for &name in &numbering.gc_names.items {
        sink.text_record(code::GC_NAME, context.text(name));
    }
    for global in &numbering.globals {
        write_global(sink, numbering, global, add_string(global.name), add_string(global.partition));
    }
    sink.block(block::CONSTANTS, |sink| constants::write(sink, numbering));
    sink.block(block::METADATA_KINDS, |sink| metadata::write_kinds(sink, numbering));
    sink.block(block::METADATA, |sink| metadata::write(sink, numbering));
    tables::write_names(sink, numbering, block::BUNDLE_TAGS, &numbering.bundle_tags);
    tables::write_names(sink, numbering, block::SYNC_SCOPES, &numbering.sync_scopes);
    for global in &numbering.globals {
        if let Some(body) = global.body() {
            sink.block(block::FUNCTION, |sink| function::write(sink, numbering, body, &global.attachments));
        }
    }
    strings
}

fn write_global(sink: &mut Sink, numbering: &Numbering<'_>, global: &Global, name: [u64; 2], partition: [u64; 2]) {
    const EXPLICIT_TYPE: u64 = 2;
    let optional = |constant: Option<ConstId>| constant.map_or(0, |id| numbering.constant(id) + 1);
    let space = u64::from(global.address_space);
    let (code, own): (u32, &[(usize, u64)]) = match &global.kind {
        GlobalKind::Variable(variable) => (
            code::VARIABLE,
            &[
                (1, space << 2 | EXPLICIT_TYPE | u64::from(variable.constant)),
                (2, optional(variable.initializer)),
                (9, variable.externally_initialized.into()),
                (16, variable.sanitizer.into()),
                (17, variable.code_model.into()),
            ],
        ),
        GlobalKind::Function(function) => (
            code::FUNCTION,
            &[
                (1, function.convention.into()),
                (2, function.body.is_none().into()),
                (8, function.gc.map_or(0, |gc| numbering.gc_names.number(gc) + 1)),
                (10, optional(function.prologue)),
                (13, optional(function.prefix)),
                (14, optional(function.personality)),
                (16, space),
                (19, function.preferred_align.0.into()),
            ],
        ),
        GlobalKind::Alias(target) => (code::ALIAS, &[(1, space), (2, numbering.constant(*target))]),
        GlobalKind::IFunc(target) => (code::IFUNC, &[(1, space), (2, numbering.constant(*target))]),
    };
    let at = GlobalFields::of(code, numbering.dialect());
    let shared = [
        (Some(0), numbering.ty(global.value_type)),
        (Some(GlobalFields::LINKAGE), global.linkage as u64),
        (Some(at.visibility), global.visibility as u64),
        (Some(at.dso_local), global.dso_local.into()),
        (Some(at.partition), partition[0]),
        (Some(at.partition + 1), partition[1]),
        (at.unnamed_addr, global.unnamed_addr as u64),
        (at.thread_local, global.thread_local.into()),
        (at.dll_storage, global.dll_storage.into()),
        (at.comdat, global.comdat.map_or(0, |comdat| numbering.comdats.number(comdat) + 1)),
        (at.section, numbering.sections.number(global.section)),
        (at.alignment, global.align.0.into()),
        (at.attributes, numbering.attribute_lists.number(global.attributes)),
    ];
    let mut fields = vec![0; name.len() + at.count];
    fields[..name.len()].copy_from_slice(&name);
    for &(index, value) in own.iter().filter(|(index, _)| *index < at.count) {
        fields[name.len() + index] = value;
    }
    for (index, value) in shared {
        if let Some(index) = index {
            fields[name.len() + index] = value;
        }
    }
    sink.record(code, &fields);
}
