//! The blocks of types, attributes and small name tables.

use super::numbering::{Numbering, Order};
use crate::bitstream::Sink;
use crate::bitstream::codes::{self, attribute, block, types as code};
use crate::ir::{Attr, AttrForm, Attribute, AttributeSet, Name, Slot, StructName, Type};
use rustc_hash::FxHashMap;

pub(super) fn write_types(sink: &mut Sink, numbering: &Numbering<'_>) {
    let context = numbering.context;
    sink.record(code::COUNT, &[numbering.types.items.len() as u64]);
    for &id in &numbering.types.items {
        let ty = context.ty(id);
        if let Type::Struct { name: Some(StructName::Named(name)), .. }
        | Type::Opaque(StructName::Named(name))
        | Type::Target { name, .. } = ty
        {
            sink.text_record(code::NAME, context.text(*name));
        }
        let (code, first, last): (u32, Option<u64>, &[u64]) = match ty {
            Type::Void => (code::VOID, None, &[]),
            Type::Label => (code::LABEL, None, &[]),
            Type::Metadata => (code::METADATA, None, &[]),
            Type::Token => (code::TOKEN, None, &[]),
            Type::Half => (code::HALF, None, &[]),
            Type::BFloat => (code::BFLOAT, None, &[]),
            Type::Float => (code::FLOAT, None, &[]),
            Type::Double => (code::DOUBLE, None, &[]),
            Type::X86Fp80 => (code::X86_FP80, None, &[]),
            Type::Fp128 => (code::FP128, None, &[]),
            Type::PpcFp128 => (code::PPC_FP128, None, &[]),
            Type::X86Amx => (code::X86_AMX, None, &[]),
            Type::Int(bits) => (code::INTEGER, Some((*bits).into()), &[]),
            Type::Byte(bits) => (code::BYTE, Some((*bits).into()), &[]),
            Type::Pointer(space) => (code::POINTER, Some((*space).into()), &[]),
            Type::Array { length, .. } => (code::ARRAY, Some(*length), &[]),
            Type::Vector { length, scalable, .. } => (code::VECTOR, Some((*length).into()), &[1][..(*scalable).into()]),
            Type::Struct { packed, name: None, .. } => (code::LITERAL_STRUCT, Some((*packed).into()), &[]),
            Type::Struct { packed, .. } => (code::NAMED_STRUCT, Some((*packed).into()), &[]),
            Type::Opaque(_) => (code::OPAQUE, Some(0), &[]),
            Type::Function { variadic, .. } => (code::FUNCTION, Some((*variadic).into()), &[]),
            Type::Target { types, integers, .. } => (code::TARGET, Some(types.len() as u64), integers),
        };
        let parts = ty.parts().map(|part| numbering.ty(part));
        sink.record(code, &first.into_iter().chain(parts).chain(last.iter().copied()).collect::<Vec<_>>());
    }
}

pub(super) fn write_attributes(sink: &mut Sink, numbering: &Numbering<'_>) {
    // Sets are interned, so their addresses tell them apart.
    let mut groups: FxHashMap<(Slot, *const AttributeSet), u64> = FxHashMap::default();
    let mut lists = Vec::new();
    sink.block(block::ATTRIBUTE_GROUPS, |sink| {
        for &list in &numbering.attribute_lists.items[1..] {
            let members = numbering.context.attribute_slots(list).map(|(slot, set)| {
                let next = groups.len() as u64 + 1;
                *groups.entry((slot, set)).or_insert_with(|| {
                    sink.record(attribute::GROUP, &group_fields(numbering, next, slot, set));
                    next
                })
            });
            lists.push(members.collect::<Vec<u64>>());
        }
    });
    sink.block(block::ATTRIBUTE_LISTS, |sink| {
        for list in &lists {
            sink.record(attribute::LIST, list);
        }
    });
}

fn group_fields(numbering: &Numbering<'_>, id: u64, slot: Slot, set: &AttributeSet) -> Vec<u64> {
    let position = match slot {
        Slot::Function => u32::MAX,
        Slot::Result => 0,
        Slot::Parameter(index) => index + 1,
    };
    let text = |name: &Name| numbering.context.text(*name).iter().map(|&byte| u64::from(byte)).chain([0]);
    let mut fields = vec![id, position.into()];
    for attribute in set.all() {
        match attribute {
            Attribute::Flag(kind) => fields.extend([0, *kind as u64]),
            Attribute::Int(kind, _) if kind.form_in(numbering.dialect()) == AttrForm::Flag => {
                fields.extend([0, *kind as u64])
            }
            Attribute::Int(Attr::Memory, effects) => {
                let version = numbering.dialect().release().memory_version << Attribute::MEMORY_VERSION_SHIFT;
                fields.extend([1, Attr::Memory as u64, (effects % Attribute::MEMORY_VERSION) | version]);
            }
            Attribute::Int(kind, value) => fields.extend([1, *kind as u64, *value]),
            Attribute::Text(key, Name::EMPTY) => fields.extend([3].into_iter().chain(text(key))),
            Attribute::Text(key, value) => fields.extend([4].into_iter().chain(text(key)).chain(text(value))),
            Attribute::Type(kind, ty) => fields.extend([6, *kind as u64, numbering.ty(*ty)]),
            Attribute::Range(kind, encoded) => fields.extend([7, *kind as u64].iter().chain(encoded)),
            Attribute::RangeList(kind, encoded) => fields.extend([8, *kind as u64].iter().chain(encoded)),
        }
    }
    fields
}

pub(super) fn write_names(sink: &mut Sink, numbering: &Numbering<'_>, block: u32, names: &Order<Name>) {
    sink.block(block, |sink| {
        for &name in &names.items {
            sink.text_record(codes::ENTRY, numbering.context.text(name));
        }
    });
}
