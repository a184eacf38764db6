//! Leaves a module's metadata and bodies unread if the cache has notes on them, and reads them when they are needed.
//!
//! Debug info is most of a module. Until it is read, a proxy stands in for each node that a global or the module names.

use super::{Linker, Merged, Outcome};
use crate::recall::{self, Notebook, Originals, Revision};
use ingot_bitcode::ir::{Attachment, Context, Global, GlobalId, Header, MdId, Name};
use ingot_bitcode::read::{File, ModuleReader, Options, Outline};
use ingot_bitcode::stable::{Decoder, Encoder, Fingerprint};
use ingot_bitcode::verify;
use rustc_hash::FxHashMap;
use std::sync::{Mutex, OnceLock, PoisonError};

const READ_BEFORE: &str = "an earlier link has read the same bytes";

/// What [`Unread`] keeps of each module that it may have to open.
pub struct Shelved<'a> {
    file: &'a [u8],
    /// Its position among the file's modules.
    position: usize,
    ids: Vec<GlobalId>,
    identity: u64,
    outline: OnceLock<Outline<'a>>,
}

pub struct Unread<'a> {
    context: &'a Context,
    pub(super) notebook: &'a Notebook,
    options: Options,
    modules: Vec<(&'a Shelved<'a>, OnceLock<ModuleReader<'a>>)>,
    /// The attachments of the functions that have been decoded, which their bodies hold.
    attachments: Mutex<FxHashMap<(u32, u32), Vec<Attachment>>>,
}

impl<'a> Merged<'a> {
    pub fn shelve(&self) -> Vec<Shelved<'a>> {
        let files = self.units.chunk_by(|a, b| a.input == b.input).flat_map(|units| units.iter().enumerate());
        let shelved = files.zip(&self.symbols.ids).map(|((position, unit), ids)| {
            let file = self.request.inputs[unit.input].bytes;
            Shelved { file, position, ids: ids.clone(), identity: unit.identity, outline: OnceLock::new() }
        });
        shelved.collect()
    }
}

impl<'a> Unread<'a> {
    pub fn new(context: &'a Context, notebook: &'a Notebook, shelf: &'a [Shelved<'a>], options: Options) -> Self {
        let modules = shelf.iter().map(|module| (module, OnceLock::new())).collect();
        Self { context, notebook, options, modules, attachments: Mutex::default() }
    }

    pub(super) fn reader(&self, module: u32) -> &ModuleReader<'a> {
        let (shelved, reader) = &self.modules[module as usize];
        reader.get_or_init(|| {
            let read = || File::read(shelved.file).expect(READ_BEFORE).modules.swap_remove(shelved.position);
            let outline = shelved.outline.get_or_init(read);
            let reader = ModuleReader::open(self.context, outline, &shelved.ids, self.options).expect(READ_BEFORE);
            self.name_nodes(module, reader.own_nodes(), Fingerprint(shelved.identity));
            reader
        })
    }

    fn name_nodes(&self, module: u32, nodes: &[MdId], owner: Fingerprint) {
        self.notebook.fingerprints.name_nodes(self.context, nodes, owner, self.notebook.contents(module));
    }

    /// The start of the key of a note on what a module's bytes say.
    fn key(&self, question: &str, module: u32) -> Encoder<'a> {
        let mut key = self.notebook.key(self.context, question);
        key.put(&self.notebook.contents(module)).put(&self.modules[module as usize].0.identity);
        key
    }

    /// A module's named metadata, if a note has it.
    pub(super) fn recall_module(&self, module: u32) -> Option<Vec<(Name, Vec<MdId>)>> {
        self.notebook.find(self.context, module, (0, self.key("module", module).fingerprint()), |note| {
            let lists = (0..note.get::<usize>()?).map(|_| {
                let (name, length): (Name, usize) = note.get()?;
                Some((name, (0..length).map(|_| read_node(note)).collect::<Option<_>>()?))
            });
            lists.collect()
        })
    }

    /// Follows the opening of a module that had no note.
    pub(super) fn note_module(&self, module: u32, reader: &ModuleReader<'_>) {
        self.name_nodes(module, reader.own_nodes(), Fingerprint(self.modules[module as usize].0.identity));
        let lists = &reader.header().named_metadata;
        let units = self.context.name("llvm.dbg.cu");
        self.notebook.add(self.context, module, (0, self.key("module", module).fingerprint()), |note| {
            note.put(&lists.len());
            for (name, nodes) in lists {
                note.put(name).put(&nodes.len());
                nodes.iter().for_each(|&node| self.write_node(note, node, *name == units));
            }
        });
    }

    fn write_node(&self, note: &mut Encoder<'_>, id: MdId, is_debug_info: bool) {
        let fingerprint = self.notebook.fingerprints.of_metadata(self.context, id).filter(|_| is_debug_info);
        let proxy = fingerprint.zip(self.context.node(id).map(|node| node.distinct));
        note.put(&proxy).put(&proxy.is_none().then_some(id));
    }

    fn load_body(
        &self,
        reader: &ModuleReader<'_>,
        place: (u32, u32),
        global: &mut Global,
    ) -> ingot_bitcode::Result<()> {
        let module = self.modules[place.0 as usize].0;
        let index = place.1 as usize;
        let nodes = reader.load_body_with_nodes(index, global)?;
        let function = self.notebook.fingerprints.of_global(module.ids[index]);
        self.name_nodes(place.0, &nodes, function.with(&module.identity.to_le_bytes()));
        Ok(())
    }
}

fn read_node(note: &mut Decoder<'_>) -> Option<MdId> {
    let (proxy, node): (Option<(Fingerprint, bool)>, Option<MdId>) = note.get()?;
    proxy.map(|(fingerprint, distinct)| note.context().proxy(fingerprint, distinct)).or(node)
}

impl Originals for Unread<'_> {
    fn function(&self, place: (u32, u32)) -> Global {
        let reader = self.reader(place.0);
        let mut global = reader.global(place.1 as usize).expect(READ_BEFORE);
        self.load_body(reader, place, &mut global).expect(READ_BEFORE);
        self.attachments.lock().unwrap_or_else(PoisonError::into_inner).insert(place, global.attachments.clone());
        global
    }

    fn attachment(&self, place: (u32, u32), fingerprint: Fingerprint) -> MdId {
        let decoded = self.attachments.lock().unwrap_or_else(PoisonError::into_inner).get(&place).cloned();
        let read = || self.reader(place.0).global(place.1 as usize).expect(READ_BEFORE).attachments;
        let mut nodes = decoded.unwrap_or_else(read).into_iter().map(|(_, node)| node);
        nodes
            .find(|&node| self.notebook.fingerprints.of_metadata(self.context, node) == Some(fingerprint))
            .expect(READ_BEFORE)
    }

    fn header(&self, module: u32) -> &Header {
        self.reader(module).header()
    }
}

impl Linker<'_, '_> {
    /// A global with its attachments, and its body if it is `defined`, as far as they cannot be left unread.
    pub(super) fn load_record(&self, place: (u32, u32), defined: bool) -> Outcome<Revision> {
        let key = self
            .unread
            .map(|unread| (unread, (0, unread.key("global", place.0).put(&place.1).put(&defined).fingerprint())));
        if let Some((unread, key)) = key.filter(|_| self.is_unread(place.0))
            && let Some((attachments, body)) = unread.notebook.find(self.context, place.0, key, read_record)
        {
            let global = Global { attachments, ..self.read_global(place)? };
            return Ok(match body {
                Some(body) => Revision::undecoded(self.context, global, body),
                None => global.into(),
            });
        }
        let global = self.decode(place, defined)?;
        if defined {
            verify::verify_global(self.context, &global).map_err(|fault| self.invalid(place.0, &fault))?;
        }
        let revision = Revision::digested(self.context, global);
        if let Some((unread, key)) = key {
            unread.notebook.add(self.context, place.0, key, |note| {
                note.put(&revision.global.attachments.len());
                for &(kind, node) in &revision.global.attachments {
                    unread.write_node(note.put(&kind), node, kind == Name::DBG);
                }
                note.put(&revision.outcome(self.context, unread.notebook));
            });
        }
        Ok(revision)
    }

    pub(super) fn decode(&self, place @ (unit, index): (u32, u32), with_body: bool) -> Outcome<Global> {
        let opened = &self.readers[unit as usize].0;
        let decode = |reader: &ModuleReader<'_>| {
            let mut global = reader.global(index as usize)?;
            match self.unread {
                _ if !with_body => {}
                Some(unread) => unread.load_body(reader, place, &mut global)?,
                None => reader.load_body(index as usize, &mut global)?,
            }
            Ok(global)
        };
        let decoded = match self.unread.filter(|_| self.is_unread(unit)) {
            Some(unread) => decode(unread.reader(unit)),
            None => decode(opened),
        };
        decoded.map_err(|error| self.failure(unit, error))
    }

    fn is_unread(&self, unit: u32) -> bool {
        self.readers[unit as usize].1.is_some()
    }
}

fn read_record(note: &mut Decoder<'_>) -> Option<(Vec<Attachment>, Option<recall::Outcome>)> {
    let attachments =
        (0..note.get::<usize>()?).map(|_| Some((note.get()?, read_node(note)?))).collect::<Option<_>>()?;
    Some((attachments, note.get()?))
}
