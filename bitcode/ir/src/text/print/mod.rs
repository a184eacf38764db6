//! IR to text, as `llvm-dis` prints it.
//!
//! One serial walk numbers whatever has no name. After that, functions and metadata are printed in parallel.

mod attributes;
mod constants;
mod globals;
mod instructions;
mod metadata;
mod slots;
mod writer;

use super::words::COMDAT_KINDS;
use crate::ir::{BlockId, Context, Dialect, Global, GlobalId, GlobalKind, Header, Module, TypeId, Value};
use rayon::prelude::*;
use slots::Slots;
use writer::Writer;

const NODES_PER_JOB: usize = 4096;

/// The text of a whole module, which must be valid.
pub fn print_module(context: &Context, module: &Module) -> String {
    Printer::new(context, &module.header, module.ids().zip(&module.globals).collect()).module()
}

pub(super) fn type_text(context: &Context, ty: TypeId) -> String {
    Printer::new(context, &Header::default(), Vec::new()).text(|writer| {
        writer.ty(ty);
    })
}

/// Prints a module or parts of it.
pub struct Printer<'a>(Slots<'a>);

/// One block of a function, for a caller that lays blocks out in its own way.
pub struct BlockText {
    pub id: BlockId,
    /// Its name or number, without `%`.
    pub label: String,
    pub instructions: String,
}

impl<'a> Printer<'a> {
    /// `globals` must include all that their code and data refer to. Metadata gets a null for any other.
    pub fn new(context: &'a Context, header: &'a Header, globals: Vec<(GlobalId, &'a Global)>) -> Self {
        Self(Slots::new(context, header, globals))
    }

    /// The whole text.
    pub fn module(&self) -> String {
        let slots = &self.0;
        let mut pieces = vec![self.text(write_header)];
        pieces.par_extend(slots.globals.par_iter().enumerate().map(|(index, &(id, global))| {
            let follows_its_kind = |&(_, before): &(_, &Global)| slots::rank(before) == slots::rank(global);
            let is_in_a_run = index.checked_sub(1).is_some_and(|before| follows_its_kind(&slots.globals[before]));
            self.text(|writer| {
                writer.put_if(!is_in_a_run || matches!(global.kind, GlobalKind::Function(_)), "\n").global(id, global);
            })
        }));
        pieces.push(self.text(write_tables));
        pieces.par_extend(slots.nodes.par_chunks(NODES_PER_JOB).enumerate().map(|(job, nodes)| {
            self.text(|writer| {
                for (slot, &id) in (job * NODES_PER_JOB..).zip(nodes) {
                    writer.node_definition(slot, id);
                }
            })
        }));
        pieces.concat()
    }

    /// The blocks of a function, in layout order.
    pub fn blocks(&self, function: &'a Global) -> Vec<BlockText> {
        let Some(body) = function.body() else { return Vec::new() };
        let mut writer = Writer::new(&self.0);
        writer.enter(function);
        let blocks = body.block_ids().map(|id| {
            let label = std::mem::take(&mut writer.local_name(id.into()).text);
            for &inst in &body[id].insts {
                writer.instruction(body, inst);
            }
            BlockText { id, label, instructions: std::mem::take(&mut writer.text) }
        });
        blocks.collect()
    }

    /// Says what an argument, instruction or block of a function is called, without `%`.
    pub fn local_names(&self, function: &'a Global) -> impl FnMut(Value) -> String {
        let mut writer = Writer::new(&self.0);
        writer.enter(function);
        move |value| std::mem::take(&mut writer.local_name(value).text)
    }

    fn text<'s>(&'s self, write: impl FnOnce(&mut Writer<'s>)) -> String {
        let mut writer = Writer::new(&self.0);
        write(&mut writer);
        writer.text
    }
}

fn write_header(writer: &mut Writer<'_>) {
    let slots = writer.slots;
    let header = writer.slots.header;
    let lines = [
        ("source_filename = ", &header.source_filename[..]),
        ("target datalayout = ", header.data_layout.as_bytes()),
        ("target triple = ", header.triple.as_bytes()),
    ];
    for (start, text) in lines.into_iter().filter(|(_, text)| !text.is_empty()) {
        writer.put(start).quoted(text).put("\n");
    }
    writer.put_if(!header.asm.is_empty(), "\n");
    for (text, target) in header.asm_fragments() {
        let mut start = "module asm ";
        if header.dialect >= Dialect::ASM_TARGETS {
            let has_properties = target.properties().next().is_some();
            writer.put("module asm").put_if(has_properties, "(");
            writer.list(target.properties(), |writer, (key, value)| writer.put(key).put(": ").quoted(value));
            writer.put_if(has_properties, ")").put("\n");
            start = "    ";
        }
        for line in text.split_inclusive(|&byte| byte == b'\n') {
            writer.put(start).quoted(line.strip_suffix(b"\n").unwrap_or(line)).put("\n");
        }
    }
    writer.put_if(!slots.structs.is_empty(), "\n");
    for &ty in &slots.structs {
        writer.ty(ty).put(" = type ").type_contents(ty).put("\n");
    }
    for comdat in &slots.comdats {
        let name = writer.context.text(comdat.name);
        writer.put("\n$").identifier(name).put(" = comdat ").put(COMDAT_KINDS.word(comdat.kind)).put("\n");
    }
}

fn write_tables(writer: &mut Writer<'_>) {
    let slots = writer.slots;
    writer.put_if(!slots.attribute_groups.is_empty(), "\n");
    for (number, set) in slots.attribute_groups.iter().enumerate() {
        writer.put("attributes #").number(number).put(" = {").attributes(set, true).put(" }\n");
    }
    writer.put_if(!slots.header.named_metadata.is_empty(), "\n");
    for (name, nodes) in &slots.header.named_metadata {
        writer.metadata_name(*name).put(" = !{").list(nodes, |writer, &node| writer.metadata(Some(node))).put("}\n");
    }
    writer.put_if(!slots.nodes.is_empty(), "\n");
}
