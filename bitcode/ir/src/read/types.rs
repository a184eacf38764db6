//! The type table.

use super::fields::{Fields, lookup};
use crate::bitstream::codes::types as code;
use crate::bitstream::{Cursor, Record};
use crate::ir::{Context, Name, StructName, Type, TypeId};
use crate::{Error, Result};

pub(super) fn read(context: &Context, mut cursor: Cursor<'_, '_>, keep_names: bool) -> Result<Vec<TypeId>> {
    let mut types = Vec::new();
    let mut depths = rustc_hash::FxHashMap::default();
    let mut name = None;
    let mut record = Record::default();
    while cursor.next_record(&mut record)? {
        let mut fields = Fields(&record.fields);
        let one = |index: u64| lookup(&types, index, "type");
        let list = |indices: &[u64]| indices.iter().map(|&index| one(index)).collect::<Result<Box<[TypeId]>>>();
        let identity = |name: Option<Name>| name.map_or(StructName::Numbered(types.len() as u32), StructName::Named);
        let ty = match record.code {
            code::COUNT => continue,
            code::NAME => {
                name = Some(context.name(record.text()));
                continue;
            }
            code::VOID => Type::Void,
            code::LABEL => Type::Label,
            code::METADATA => Type::Metadata,
            code::TOKEN => Type::Token,
            code::HALF => Type::Half,
            code::BFLOAT => Type::BFloat,
            code::FLOAT => Type::Float,
            code::DOUBLE => Type::Double,
            code::X86_FP80 => Type::X86Fp80,
            code::FP128 => Type::Fp128,
            code::PPC_FP128 => Type::PpcFp128,
            code::X86_AMX => Type::X86Amx,
            code::INTEGER => match fields.next()? {
                bits if (1..=Type::MAX_INTEGER_BITS.into()).contains(&bits) => Type::Int(bits as u32),
                _ => return Err(Error::malformed("invalid integer width")),
            },
            code::BYTE => match fields.next()? {
                bits if (1..=Type::MAX_INTEGER_BITS.into()).contains(&bits) => Type::Byte(bits as u32),
                _ => return Err(Error::malformed("invalid byte width")),
            },
            code::POINTER => Type::Pointer(fields.next()? as u32),
            code::ARRAY => Type::Array { length: fields.next()?, element: one(fields.next()?)? },
            code::VECTOR => Type::Vector {
                length: fields.next()? as u32,
                element: one(fields.next()?)?,
                scalable: fields.optional().is_some_and(|flag| flag != 0),
            },
            code::LITERAL_STRUCT | code::NAMED_STRUCT => {
                let identity = identity(name.take());
                let is_named = keep_names && record.code == code::NAMED_STRUCT;
                Type::Struct {
                    packed: fields.flag()?,
                    fields: list(fields.rest())?,
                    name: is_named.then_some(identity),
                }
            }
            code::OPAQUE => {
                fields.rest();
                Type::Opaque(identity(name.take()))
            }
            code::FUNCTION => Type::Function {
                variadic: fields.flag()?,
                result: one(fields.next()?)?,
                parameters: list(fields.rest())?,
            },
            code::TARGET => {
                let count = fields.next()?;
                let types = list(fields.take(count)?)?;
                Type::Target { name: name.take().unwrap_or(Name::EMPTY), types, integers: fields.rest().into() }
            }
            other => return Err(Error::unsupported(format!("type record {other}"))),
        };
        fields.finish("type", record.code)?;
        let depth = ty.parts().map(|part| depths[&part] + 1).max().unwrap_or(0);
        if depth > Type::MAX_NESTING {
            return Err(Error::unsupported(format!("types nested more than {} deep", Type::MAX_NESTING)));
        }
        let id = context.intern_type(ty);
        depths.insert(id, depth);
        types.push(id);
    }
    Ok(types)
}
