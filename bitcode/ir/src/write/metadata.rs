//! The module's metadata blocks.

use super::numbering::Numbering;
use crate::bitstream::Sink;
use crate::bitstream::codes::metadata as code;
use crate::ir::{Metadata, Node, NodeKind, field};
use rustc_hash::FxHashMap;

pub(super) fn write_kinds(sink: &mut Sink, numbering: &Numbering<'_>) {
    for (number, &kind) in numbering.kinds.items.iter().enumerate() {
        let mut fields = vec![number as u64];
        fields.extend(numbering.context.text(kind).iter().map(|&byte| u64::from(byte)));
        sink.record(code::KIND, &fields);
    }
}

pub(super) fn write(sink: &mut Sink, numbering: &Numbering<'_>) {
    let context = numbering.context;
    write_strings(sink, numbering);
    let mut fields = Vec::new();
    for &id in &numbering.nodes.items {
        match *context.metadata(id) {
            Metadata::Node(ref node) => write_node(sink, numbering, node, &mut fields),
            Metadata::Constant(constant) => {
                sink.record(code::VALUE, &[numbering.ty(context.constant(constant).ty), numbering.constant(constant)]);
            }
            Metadata::String(_) => unreachable!("strings are numbered apart from nodes"),
        }
    }
    for (name, nodes) in &numbering.view.header.named_metadata {
        sink.text_record(code::NAME, context.text(*name));
        sink.record(code::NAMED, &nodes.iter().map(|&node| numbering.metadata(node)).collect::<Vec<_>>());
    }
    for (number, global) in numbering.globals.iter().enumerate() {
        if global.body().is_none() && !global.attachments.is_empty() {
            let mut fields = vec![number as u64];
            fields.extend(numbering.attachment_fields(&global.attachments));
            sink.record(code::GLOBAL_ATTACHMENT, &fields);
        }
    }
}

fn write_strings(sink: &mut Sink, numbering: &Numbering<'_>) {
    let context = numbering.context;
    let mut checksums = FxHashMap::default();
    if let Some(placeholder_table) = &numbering.placeholder_table {
        let nodes = numbering.nodes.items.iter().filter_map(|&id| context.node(id));
        checksums.extend(nodes.filter_map(|node| placeholder_table.borrow_mut().checksum(context, node)));
    }
    let text = |id| checksums.get(id).map(Vec::as_slice).or_else(|| context.metadata_text(*id));
    let strings = || numbering.strings.items.iter().filter_map(text);
    if numbering.strings.items.is_empty() {
        return;
    }
    let mut lengths = Sink::default();
    for text in strings() {
        lengths.vbr(text.len() as u64, 6);
    }
    let mut blob = lengths.finish();
    let offset = blob.len() as u64;
    for text in strings() {
        blob.extend_from_slice(text);
    }
    sink.blob_record(code::STRINGS, &[numbering.strings.items.len() as u64, offset], &blob);
}

pub(super) fn write_node(sink: &mut Sink, numbering: &Numbering<'_>, node: &Node, fields: &mut Vec<u64>) {
    fields.clear();
    fields.extend((0..node.len()).map(|index| match node.reference(index) {
        Some(id) => numbering.optional_metadata(id).map_or(0, |number| number + 1),
        None => node.number(index),
    }));
    if node.kind == NodeKind::Tuple {
        return sink.record(if node.distinct { code::DISTINCT_TUPLE } else { code::TUPLE }, fields);
    }
    if let Some(placeholder_table) = &numbering.placeholder_table {
        placeholder_table.borrow_mut().replace_lines(numbering.context, node, fields);
    }
    fields[0] |= u64::from(node.distinct);
    if let (NodeKind::Location, Some(scope)) = (node.kind, fields.get_mut(field::LOCATION_SCOPE)) {
        *scope = scope.wrapping_sub(1);
    }
    node.kind.encode_fields(fields, numbering.dialect());
    sink.record(node.kind as u32, fields);
}
