//! The definition of a handle: what it stands for. Its hash is the handle's fingerprint, and from its bytes another run
//! makes a handle of its own.

use super::fingerprints::{ANONYMOUS, Fingerprint, Fingerprints, UNKNOWN};
use super::handle::Handle;
use super::metadata::spell_out;
use super::{Decoder, Encodable, Encoder};
use crate::ir::{Attribute, AttrsId, ConstId, Constant, Context, GlobalId, MdId, Metadata, Name, Slot, TypeId};

/// An entry that needs definitions within definitions deeper than this is not kept.
pub(super) const MAX_DEPTH: usize = 32;

/// The first byte of a definition.
const NAME: u8 = 0;
const TYPE: u8 = 1;
const CONSTANT: u8 = 2;
const ATTRIBUTES: u8 = 3;
const METADATA: u8 = 4;

impl Handle {
    /// Writes what it stands for, with the handles in that as fingerprints. The first byte keeps the kinds apart.
    pub fn write_definition(self, out: &mut Encoder<'_>) {
        let context = out.context;
        match self {
            Self::Name(name) => out.put(&NAME).bytes(context.text(name)),
            Self::Type(id) => out.put(&TYPE).put(context.ty(id)),
            Self::Constant(id) => out.put(&CONSTANT).put(context.constant(id)),
            Self::Attributes(id) => {
                out.put(&ATTRIBUTES).put(&context.attribute_slots(id).count());
                for (slot, set) in context.attribute_slots(id) {
                    out.put(&slot).list(set.all());
                }
                out
            }
            Self::Metadata(id) => out.put(&METADATA).put(context.metadata(id)),
        };
    }

    pub fn read_definition(input: &mut Decoder<'_>) -> Option<Self> {
        let context = input.context;
        Some(match input.get::<u8>()? {
            NAME => Self::Name(context.name(input.bytes()?)),
            TYPE => Self::Type(context.intern_type(input.get()?)),
            CONSTANT => {
                let Constant { ty, kind } = input.get()?;
                Self::Constant(context.intern_constant(ty, kind))
            }
            ATTRIBUTES => Self::Attributes(context.intern_attributes(input.get::<Vec<(Slot, Vec<Attribute>)>>()?)),
            _ => Self::Metadata(match input.get()? {
                Metadata::String(name) => context.string_metadata(context.text(name)),
                Metadata::Constant(constant) => context.constant_metadata(constant),
                Metadata::Node(node) => context.add_node(node),
            }),
        })
    }
}

impl Fingerprints {
    /// `None` for a node that a pass has made distinct, and for one that leads to such a node.
    pub fn of_metadata(&self, context: &Context, id: MdId) -> Option<Fingerprint> {
        let fingerprint = self.of(context, Handle::Metadata(id));
        (fingerprint != ANONYMOUS).then_some(fingerprint)
    }

    #[inline]
    pub(super) fn of(&self, context: &Context, handle: Handle) -> Fingerprint {
        let table = match handle {
            Handle::Name(_) => &self.names,
            Handle::Type(_) => &self.types,
            Handle::Constant(_) => &self.constants,
            Handle::Attributes(_) => &self.attributes,
            Handle::Metadata(_) => &self.metadata,
        };
        if table.get(handle.number()) == UNKNOWN {
            match handle {
                Handle::Metadata(id) => self.fingerprint_graph(context, id),
                _ => table.set(handle.number(), self.of_definition(context, handle)),
            }
        }
        table.get(handle.number())
    }

    pub(super) fn of_definition(&self, context: &Context, handle: Handle) -> Fingerprint {
        let mut out = Encoder::new(context, Some(self));
        handle.write_definition(&mut out);
        out.fingerprint()
    }
}

impl Decoder<'_> {
    /// This run's handle for a fingerprint in an entry.
    #[inline]
    fn resolve(&self, fingerprint: Fingerprint) -> Option<Handle> {
        let (range, resolved) = self.definitions.get(&fingerprint)?;
        if let Some(&handle) = resolved.get() {
            return Some(handle);
        }
        if self.depth == MAX_DEPTH {
            return None;
        }
        let depth = self.depth + 1;
        let handle = Handle::read_definition(&mut Decoder { bytes: &self.page[range.clone()], depth, ..*self })?;
        if self.fingerprints.of(self.context, handle) != fingerprint {
            return None;
        }
        Some(*resolved.get_or_init(|| handle))
    }
}

impl Encoder<'_> {
    #[inline]
    fn handle(&mut self, handle: Handle) {
        let Some(fingerprints) = self.fingerprints else { return handle.number().write(self) };
        let fingerprint = fingerprints.of(self.context, handle);
        self.put(&fingerprint);
        if let Some(mentions) = &mut self.mentions {
            mentions.push(handle);
        }
        if fingerprint == ANONYMOUS
            && let Handle::Metadata(id) = handle
        {
            spell_out(self, fingerprints, id, |_, _| false);
        }
    }
}

macro_rules! handles {
    ($($kind:ident($name:ident)),*) => {$(
        impl Encodable for $name {
            #[inline]
            fn write(&self, out: &mut Encoder<'_>) {
                out.handle(Handle::$kind(*self));
            }

            #[inline]
            fn read(input: &mut Decoder<'_>) -> Option<Self> {
                let fingerprint = input.get()?;
                if let Handle::$kind(id) = input.resolve(fingerprint)? { Some(id) } else { None }
            }
        }
    )*};
}
handles!(Name(Name), Type(TypeId), Constant(ConstId), Attributes(AttrsId), Metadata(MdId));

impl Encodable for GlobalId {
    #[inline]
    fn write(&self, out: &mut Encoder<'_>) {
        match out.fingerprints {
            Some(fingerprints) => fingerprints.of_global(*self).write(out),
            None => self.0.write(out),
        }
    }

    #[inline]
    fn read(input: &mut Decoder<'_>) -> Option<Self> {
        let fingerprint = input.get()?;
        input.fingerprints.find_global(fingerprint)
    }
}
