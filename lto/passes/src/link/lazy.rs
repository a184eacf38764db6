//! Leaves a module's metadata and bodies unread if the cache has entries for them, and reads them when they are needed.
//!
//! Debug info is most of a module. Until it is read, a proxy stands in for each node that a global or the module names.
//! These entries are keyed by the module's bytes, so an earlier link has decoded and verified whatever they describe.

use crate::engine::{BodyInfo, LazyGlobal, Loader, Origin, QueryCache, stale};
use ingot_bitcode::ir::{Attachment, Context, Global, GlobalId, Header, MdId, Name};
use ingot_bitcode::read::{File, ModuleReader, Options, Outline};
use ingot_bitcode::stable::{Decoder, Encoder, Fingerprint, Key};
use std::sync::OnceLock;

pub type NamedMetadata = Vec<(Name, Vec<MdId>)>;

/// What it takes to open a module.
pub struct LazyModule<'a> {
    file: &'a [u8],
    /// Its position among the file's modules.
    position: usize,
    ids: Vec<GlobalId>,
    identity: u64,
    outline: OnceLock<Outline<'a>>,
}

impl<'a> LazyModule<'a> {
    pub fn new(file: &'a [u8], position: usize, ids: Vec<GlobalId>, identity: u64) -> Self {
        Self { file, position, ids, identity, outline: OnceLock::new() }
    }
}

pub struct LazyInputs<'a> {
    context: &'a Context,
    pub(super) cache: &'a QueryCache,
    options: Options,
    modules: &'a [LazyModule<'a>],
    readers: Vec<OnceLock<ModuleReader<'a>>>,
}

impl<'a> LazyInputs<'a> {
    pub fn new(context: &'a Context, cache: &'a QueryCache, modules: &'a [LazyModule<'a>], options: Options) -> Self {
        Self { context, cache, options, modules, readers: modules.iter().map(|_| OnceLock::new()).collect() }
    }

    pub(super) fn reader(&self, module: u32) -> &ModuleReader<'a> {
        self.readers[module as usize].get_or_init(|| self.open(module).unwrap_or_else(|| stale::give_up("a module")))
    }

    fn open(&self, number: u32) -> Option<ModuleReader<'a>> {
        let module = &self.modules[number as usize];
        let outline = File::read(module.file).ok()?.modules.swap_remove(module.position);
        let outline = module.outline.get_or_init(|| outline);
        let reader = ModuleReader::open(self.context, outline, &module.ids, self.options).ok()?;
        self.name_nodes(number, reader.own_nodes(), Fingerprint(module.identity));
        Some(reader)
    }

    fn name_nodes(&self, module: u32, nodes: &[MdId], owner: Fingerprint) {
        self.cache.fingerprints.name_nodes(self.context, nodes, owner, self.cache.contents(module));
    }

    pub(super) fn load_body(
        &self,
        reader: &ModuleReader<'_>,
        (number, index): Origin,
        global: &mut Global,
    ) -> ingot_bitcode::Result<()> {
        let module = &self.modules[number as usize];
        let nodes = reader.load_body_with_nodes(index as usize, global)?;
        let function = self.cache.fingerprints.of_global(module.ids[index as usize]);
        self.name_nodes(number, &nodes, function.with(&module.identity.to_le_bytes()));
        Ok(())
    }

    /// The start of the key of an entry on what a module's bytes say.
    fn key(&self, query: &str, module: u32) -> Encoder<'a> {
        let mut key = self.cache.key(self.context, query);
        key.put(&self.cache.contents(module)).put(&self.modules[module as usize].identity);
        key
    }

    fn module_key(&self, module: u32) -> Key {
        (0, self.key("module", module).fingerprint())
    }

    fn global_key(&self, (module, index): Origin, defined: bool) -> Key {
        (0, self.key("global", module).put(&index).put(&defined).fingerprint())
    }

    pub(super) fn find_module(&self, module: u32) -> Option<NamedMetadata> {
        self.cache.find(self.context, module, self.module_key(module), |entry| {
            let mut lists = Vec::new();
            for _ in 0..entry.get::<usize>()? {
                let name = entry.get()?;
                let length: usize = entry.get()?;
                let nodes = (0..length).map(|_| read_node(entry)).collect::<Option<_>>()?;
                lists.push((name, nodes));
            }
            Some(lists)
        })
    }

    /// Follows the opening of a module that had no entry.
    pub(super) fn add_module(&self, module: u32, reader: &ModuleReader<'_>) {
        self.name_nodes(module, reader.own_nodes(), Fingerprint(self.modules[module as usize].identity));
        let lists = &reader.header().named_metadata;
        let units = self.context.name("llvm.dbg.cu");
        self.cache.add(self.context, module, self.module_key(module), |entry| {
            entry.put(&lists.len());
            for (name, nodes) in lists {
                entry.put(name).put(&nodes.len());
                for &node in nodes {
                    self.write_node(entry, node, *name == units);
                }
            }
        });
    }

    pub(super) fn find_global(&self, place: Origin, defined: bool) -> Option<(Vec<Attachment>, Option<BodyInfo>)> {
        self.cache.find(self.context, place.0, self.global_key(place, defined), |entry| {
            let mut attachments = Vec::new();
            for _ in 0..entry.get::<usize>()? {
                let kind = entry.get()?;
                attachments.push((kind, read_node(entry)?));
            }
            Some((attachments, entry.get()?))
        })
    }

    pub(super) fn add_global(&self, place: Origin, defined: bool, global: &LazyGlobal) {
        self.cache.add(self.context, place.0, self.global_key(place, defined), |entry| {
            entry.put(&global.attachments.len());
            for &(kind, node) in &global.attachments {
                self.write_node(entry.put(&kind), node, kind == Name::DBG);
            }
            let body = global.function().and_then(|function| function.body.as_ref());
            entry.put(&body.map(|body| body.info(self.context, self.cache)));
        });
    }

    /// Debug info is written as what its proxy needs, and any other node in full.
    fn write_node(&self, entry: &mut Encoder<'_>, id: MdId, is_debug_info: bool) {
        if is_debug_info
            && let Some(fingerprint) = self.cache.fingerprints.of_metadata(self.context, id)
            && let Some(node) = self.context.node(id)
        {
            entry.put(&true).put(&fingerprint).put(&node.distinct);
        } else {
            entry.put(&false).put(&id);
        }
    }
}

fn read_node(entry: &mut Decoder<'_>) -> Option<MdId> {
    let is_proxy: bool = entry.get()?;
    if !is_proxy {
        return entry.get();
    }
    let fingerprint = entry.get()?;
    let distinct = entry.get()?;
    Some(entry.context().proxy(fingerprint, distinct))
}

impl Loader for LazyInputs<'_> {
    fn function(&self, place: Origin) -> Option<Global> {
        let reader = self.reader(place.0);
        let mut global = reader.global(place.1 as usize).ok()?;
        self.load_body(reader, place, &mut global).ok()?;
        Some(global)
    }

    fn attachment(&self, (module, index): Origin, proxied: Fingerprint) -> Option<MdId> {
        let mut nodes = self.reader(module).global(index as usize).ok()?.attachments.into_iter().map(|(_, node)| node);
        nodes.find(|&node| self.cache.fingerprints.of_metadata(self.context, node) == Some(proxied))
    }

    fn header(&self, module: u32) -> &Header {
        self.reader(module).header()
    }
}
