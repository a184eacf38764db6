//! Finds a partition's object in the cache without building the partition, and so without any of its bodies.

use super::PreparedPartition;
use super::debug::{Claim, TypeLinks};
use super::extract::Extractor;
use super::plan::Part;
use crate::analysis::is_busy;
use crate::recall::Store;
use ingot_bitcode::ir::Name;
use ingot_bitcode::stable::Fingerprint;

/// A partition that has been compiled before.
pub struct Reused {
    /// What [`Store::object_key`] said of it.
    pub key: u128,
    pub object: Vec<u8>,
    /// As [`PreparedPartition::inputs`].
    pub inputs: Vec<usize>,
    /// As [`PreparedPartition::type_links`].
    pub type_links: TypeLinks,
}

impl Extractor<'_> {
    /// Stands for all that [`Self::prepare`] reads, except what other partitions have claimed.
    pub(super) fn key(&self, part: &Part) -> Option<Fingerprint> {
        let program = self.program;
        let notebook = self.program.notebook?;
        let mut key = notebook.key(program.context, "partition");
        key.put(&self.header(part, Vec::new())).put(&part.definitions.len()).put(&part.imports.len());
        key.put(&part.shares_types).put(&part.adopts.len());
        for &module in &part.adopts {
            key.list(program.sources[module].header.named(program.context.name("llvm.dbg.cu")));
        }
        for &id in &part.definitions {
            let global = &program[id];
            let source = &program.source(id).header;
            key.put(&program.face(id)).put(&program.body_fingerprint(notebook, id)).debug_attachments(global);
            key.put(&(global.name, self.names.of(id), self.names.is_shared(id), is_busy(program.facts(id))))
                .put(&source.triple);
            if global.variable().and(global.attachment(Name::DBG)).is_some() {
                key.list(source.named(program.context.name("llvm.dbg.cu")));
            }
        }
        // Not their faces, of which most never reaches a declaration.
        for &id in &part.imports {
            let import = self.import(part, id, true);
            key.put(&(id, import.name)).global(&import).debug_attachments(&import).put(&program[id].is_definition());
        }
        self.lists(part).for_each(|list| _ = key.put(&list.name).global(&list));
        Some(key.fingerprint())
    }

    /// The claims with which a partition was built, and its object unless it came out empty.
    pub(super) fn find(
        &self,
        store: &dyn Store,
        part: &Part,
        key: Fingerprint,
    ) -> Option<(Vec<Claim>, Option<Reused>)> {
        self.program.notebook?.find(self.program.context, part.source as u32, (0, key), |note| {
            let (claims, key) = note.get()?;
            let Some(key) = key else { return Some((claims, None)) };
            let object = store.read_object(key)?;
            Some((claims, Some(Reused { key, object, inputs: self.inputs(part), type_links: TypeLinks::default() })))
        })
    }

    pub(super) fn note(
        &self,
        store: &dyn Store,
        part: &Part,
        key: Fingerprint,
        claims: &[Claim],
        built: Option<&PreparedPartition>,
    ) {
        let object = built.and_then(|partition| store.object_key(partition));
        if let Some(notebook) = self.program.notebook
            && built.is_some() == object.is_some()
        {
            notebook.add(self.program.context, part.source as u32, (0, key), |note| _ = note.list(claims).put(&object));
        }
    }
}
