//! Handles, and the definitions from which another run makes its own.

use super::metadata::spell_out;
use super::stamps::UNSTAMPED;
use super::{Portable, Reader, Writer};
use crate::ir::{Attribute, AttrsId, ConstId, Constant, GlobalId, MdId, Metadata, Name, Slot, TypeId};

/// Any handle to something interned.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) enum Handle {
    Name(Name),
    Type(TypeId),
    Constant(ConstId),
    Attributes(AttrsId),
    Metadata(MdId),
}

impl Handle {
    #[inline]
    pub fn number(self) -> u32 {
        match self {
            Self::Name(Name(number))
            | Self::Type(TypeId(number))
            | Self::Constant(ConstId(number))
            | Self::Attributes(AttrsId(number))
            | Self::Metadata(MdId(number)) => number,
        }
    }

    /// Writes what it stands for, with the handles in that as stamps. The first byte keeps the kinds apart.
    pub fn write_definition(self, out: &mut Writer<'_>) {
        let context = out.context;
        match self {
            Self::Name(name) => out.put(&0u8).bytes(context.text(name)),
            Self::Type(id) => out.put(&1u8).put(context.ty(id)),
            Self::Constant(id) => out.put(&2u8).put(context.constant(id)),
            Self::Attributes(id) => {
                out.put(&3u8).put(&context.attribute_slots(id).count());
                context.attribute_slots(id).fold(out, |out, (slot, set)| out.put(&slot).list(set.all()))
            }
            Self::Metadata(id) => out.put(&4u8).put(context.metadata(id)),
        };
    }

    pub fn read_definition(input: &mut Reader<'_>) -> Option<Self> {
        let context = input.context;
        Some(match input.get::<u8>()? {
            0 => Self::Name(context.name(input.bytes()?)),
            1 => Self::Type(context.intern_type(input.get()?)),
            2 => Self::Constant(input.get().map(|Constant { ty, kind }| context.intern_constant(ty, kind))?),
            3 => Self::Attributes(context.intern_attributes(input.get::<Vec<(Slot, Vec<Attribute>)>>()?)),
            _ => Self::Metadata(match input.get()? {
                Metadata::String(name) => context.string_metadata(context.text(name)),
                Metadata::Constant(constant) => context.constant_metadata(constant),
                Metadata::Node(node) => context.add_node(node),
            }),
        })
    }
}

impl Writer<'_> {
    #[inline]
    fn handle(&mut self, handle: Handle) {
        let Some(stamps) = self.stamps else { return handle.number().write(self) };
        let stamp = stamps.of(self.context, handle);
        self.put(&stamp).mentions.iter_mut().for_each(|mentions| mentions.push(handle));
        if let (Handle::Metadata(id), UNSTAMPED) = (handle, stamp) {
            spell_out(self, stamps, id, |_, _| false);
        }
    }
}

macro_rules! handles {
    ($($kind:ident($name:ident)),*) => {$(
        impl Portable for $name {
            #[inline]
            fn write(&self, out: &mut Writer<'_>) {
                out.handle(Handle::$kind(*self));
            }

            #[inline]
            fn read(input: &mut Reader<'_>) -> Option<Self> {
                let stamp = input.get()?;
                if let Handle::$kind(id) = input.page.resolve(input, stamp)? { Some(id) } else { None }
            }
        }
    )*};
}
handles!(Name(Name), Type(TypeId), Constant(ConstId), Attributes(AttrsId), Metadata(MdId));

impl Portable for GlobalId {
    #[inline]
    fn write(&self, out: &mut Writer<'_>) {
        match out.stamps {
            Some(stamps) => stamps.of_global(*self).write(out),
            None => self.0.write(out),
        }
    }

    #[inline]
    fn read(input: &mut Reader<'_>) -> Option<Self> {
        let stamp = input.get()?;
        input.stamps.find_global(stamp)
    }
}
