//! Attribute groups, and the lists made of them.

use super::fields::{Fields, bytes, lookup};
use crate::bitstream::codes::attribute as code;
use crate::bitstream::{Cursor, Record};
use crate::ir::{Attr, Attribute, AttrsId, Context, Dialect, Name, Slot, TypeId};
use crate::{Error, Result};
use rustc_hash::FxHashMap;

/// More parameters than any function has; it bounds the size of a list.
const MAX_PARAMETER: u32 = 1 << 20;

/// The slot and the interned set of each group.
pub(super) type Groups = FxHashMap<u64, (Slot, u32)>;

pub(super) fn read_groups(
    context: &Context,
    mut cursor: Cursor<'_, '_>,
    types: &[TypeId],
    dialect: Dialect,
) -> Result<Groups> {
    let mut groups = Groups::default();
    let mut record = Record::default();
    while cursor.next_record(&mut record)? {
        if record.code != code::GROUP {
            return Err(Error::unsupported(format!("attribute group record {}", record.code)));
        }
        let mut fields = Fields(&record.fields);
        let id = fields.next()?;
        let slot = match fields.next()? as u32 {
            u32::MAX => Slot::Function,
            0 => Slot::Result,
            position @ ..=MAX_PARAMETER => Slot::Parameter(position - 1),
            _ => return Err(Error::malformed("attributes of a parameter that cannot exist")),
        };
        let mut attributes = Vec::new();
        while let Some(form) = fields.optional() {
            attributes.push(from_dialect(read_attribute(context, form, &mut fields, types)?, dialect)?);
        }
        groups.insert(id, (slot, context.intern_attribute_set(attributes)));
    }
    Ok(groups)
}

fn read_attribute(context: &Context, form: u64, fields: &mut Fields<'_>, types: &[TypeId]) -> Result<Attribute> {
    if let 3 | 4 = form {
        let key = read_text(context, fields)?;
        return Ok(Attribute::Text(key, if form == 4 { read_text(context, fields)? } else { Name::EMPTY }));
    }
    let kind = Attr::decode(fields.next()?)?;
    let start = fields.0;
    let consumed = |fields: &Fields<'_>| start[..start.len() - fields.0.len()].into();
    Ok(match form {
        0 => Attribute::Flag(kind),
        1 => Attribute::Int(kind, fields.next()?),
        6 => Attribute::Type(kind, lookup(types, fields.next()?, "type")?),
        7 => {
            let bits = fields.next()?;
            skip_range(fields, bits)?;
            Attribute::Range(kind, consumed(fields))
        }
        8 => {
            let count = fields.next()?;
            let bits = fields.next()?;
            for _ in 0..count {
                skip_range(fields, bits)?;
            }
            Attribute::RangeList(kind, consumed(fields))
        }
        _ => return Err(Error::unsupported(format!("attribute form {form}"))),
    })
}

/// The attribute as the IR has it whatever the dialect.
fn from_dialect(attribute: Attribute, dialect: Dialect) -> Result<Attribute> {
    match attribute {
        Attribute::Flag(kind) if let Some((argument, _)) = kind.former_flag() => Ok(Attribute::Int(kind, argument)),
        Attribute::Int(Attr::Memory, effects) => match effects >> Attribute::MEMORY_VERSION_SHIFT {
            version if version == dialect.release().memory_version => {
                Ok(Attribute::Int(Attr::Memory, (effects % Attribute::MEMORY_VERSION) | Attribute::MEMORY_VERSION))
            }
            version => Err(Error::unsupported(format!("version {version} of the memory attribute"))),
        },
        _ if attribute.since() > dialect => Err(Error::unsupported(format!("an attribute that {dialect} lacks"))),
        _ => Ok(attribute),
    }
}

fn read_text(context: &Context, fields: &mut Fields<'_>) -> Result<Name> {
    let length = fields.0.iter().take_while(|&&field| field != 0).count();
    let text = bytes(fields.take(length as u64)?);
    fields.next()?;
    Ok(context.name(text))
}

fn skip_range(fields: &mut Fields<'_>, bits: u64) -> Result<()> {
    let words = if bits > 64 {
        let counts = fields.next()?;
        (counts >> 32) + (counts & 0xFFFF_FFFF)
    } else {
        2
    };
    fields.take(words)?;
    Ok(())
}

/// The result starts with the empty list, which is what the number zero means.
pub(super) fn read_lists(context: &Context, mut cursor: Cursor<'_, '_>, groups: &Groups) -> Result<Vec<AttrsId>> {
    let mut lists = vec![AttrsId::NONE];
    let mut record = Record::default();
    while cursor.next_record(&mut record)? {
        if record.code != code::LIST {
            return Err(Error::unsupported(format!("attribute list record {}", record.code)));
        }
        let sets: Option<Vec<_>> = record.fields.iter().map(|id| groups.get(id).copied()).collect();
        let sets = sets.ok_or_else(|| Error::malformed("reference to an undefined attribute group"))?;
        lists.push(context.with_sets(AttrsId::NONE, sets));
    }
    Ok(lists)
}
