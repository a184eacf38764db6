//! What the steps of loading share, and how they read one global's record.

use super::lazy::{LazyInputs, NamedMetadata};
use super::symbols::{Entry, Symbols};
use super::unit::{Failure, Outcome, Unit};
use crate::engine::{BodyVersion, LazyGlobal, Origin};
use ingot_bitcode::ir::{Context, Global, GlobalId};
use ingot_bitcode::read::{GlobalRecord, ModuleReader};
use ingot_bitcode::{Error, verify};
use ingot_lto_interface::Request;

pub struct Opened<'a> {
    pub reader: ModuleReader<'a>,
    /// If this is present, the reader has skipped all metadata.
    pub cached_metadata: Option<NamedMetadata>,
}

pub struct Linker<'a, 'u> {
    pub context: &'a Context,
    pub request: &'a Request<'a>,
    pub units: &'a [Unit<'a>],
    pub readers: &'a [Opened<'a>],
    pub symbols: &'a Symbols<'a>,
    pub lazy: Option<&'a LazyInputs<'u>>,
}

impl<'u> Linker<'_, 'u> {
    pub fn failure(&self, unit: u32, error: Error) -> Vec<Failure> {
        vec![Failure { input: self.units[unit as usize].input, error }]
    }

    pub fn invalid(&self, unit: u32, fault: &verify::Fault) -> Vec<Failure> {
        self.failure(unit, Error::Malformed(fault.to_string().into()))
    }

    pub fn entry(&self, id: GlobalId) -> &Entry {
        &self.symbols.entries[id.index()]
    }

    pub fn record(&self, (unit, index): Origin) -> &GlobalRecord<'_> {
        &self.units[unit as usize].outline.globals[index as usize]
    }

    /// It has no body, and may lack its attachments.
    pub fn read_global(&self, (unit, index): Origin) -> Outcome<LazyGlobal> {
        let global = self.readers[unit as usize].reader.global(index as usize);
        Ok(BodyVersion::wrap(self.context, global.map_err(|error| self.failure(unit, error))?, None))
    }

    /// A global with its attachments, and its body if it is `defined`. What the cache has is left unread.
    pub fn load_record(&self, place: Origin, defined: bool) -> Outcome<LazyGlobal> {
        if let Some(lazy) = self.lazy_for(place.0)
            && let Some((attachments, body)) = lazy.find_global(place, defined)
        {
            let mut global = Global { attachments, ..self.read_global(place)? };
            if let Some(function) = global.function_mut() {
                function.body = body.map(|info| BodyVersion::undecoded(info, place));
            }
            return Ok(global);
        }
        let global = self.decode(place, defined)?;
        if defined {
            verify::verify_global(self.context, &global).map_err(|fault| self.invalid(place.0, &fault))?;
        }
        let global = BodyVersion::wrap(self.context, global, None);
        if let Some(lazy) = self.lazy {
            lazy.add_global(place, defined, &global);
        }
        Ok(global)
    }

    pub fn decode(&self, place @ (unit, index): Origin, with_body: bool) -> Outcome<Global> {
        let decode = |reader: &ModuleReader<'_>| {
            let mut global = reader.global(index as usize)?;
            if with_body {
                match self.lazy {
                    Some(lazy) => lazy.load_body(reader, place, &mut global)?,
                    None => reader.load_body(index as usize, &mut global)?,
                }
            }
            Ok(global)
        };
        let decoded = match self.lazy_for(unit) {
            Some(lazy) => decode(lazy.reader(unit)),
            None => decode(&self.readers[unit as usize].reader),
        };
        decoded.map_err(|error| self.failure(unit, error))
    }

    /// `None` unless the module's metadata has been left unread.
    fn lazy_for(&self, unit: u32) -> Option<&LazyInputs<'u>> {
        if self.readers[unit as usize].cached_metadata.is_some() { self.lazy } else { None }
    }
}
