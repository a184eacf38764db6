//! Metadata blocks, of a module or of one function.
//!
//! Nodes form cycles and refer forward. LLVM writes uniqued nodes operands first, so giving the distinct nodes
//! their ids up front lets nearly all others be interned in one sweep; one that is needed before its turn gets an
//! id of its own, which is always safe, as LLVM merges equal nodes when it reads them.

use super::fields::{Fields, lookup};
use crate::bitstream::codes::metadata as code;
use crate::bitstream::{Cursor, Record};
use crate::ir::{Attachment, ConstId, Context, Dialect, MdId, Name, Node, NodeKind, TypeId, field};
use crate::{Error, Result};
use rustc_hash::FxHashMap;
use std::ops::Range;

/// What a metadata number stands for.
#[derive(Clone, Copy)]
pub(super) enum Entry {
    Known(MdId),
    /// An index into the block's strings, which are interned only when something uses them.
    String(u32),
    /// Debug info that the reader was asked to leave out.
    Stripped,
    /// An argument or instruction, by value number.
    Local(u32),
    /// A `DIArgList`, by index.
    List(u32),
    /// A node that has not been built yet.
    Pending,
}

/// What reading needs from the module.
pub(super) struct Environment<'a> {
    pub context: &'a Context,
    pub dialect: Dialect,
    pub types: &'a [TypeId],
    pub kinds: &'a FxHashMap<u64, Name>,
    pub strip_debug: bool,
    pub discard_names: bool,
}

/// The numbered metadata of a module, or that of a function on top of its module's.
#[derive(Default)]
pub(super) struct Table<'a> {
    outer: Option<&'a Table<'a>>,
    entries: Vec<Entry>,
    strings: Vec<&'a [u8]>,
    lists: Vec<Box<[u64]>>,
    /// The nodes that got an id of their own instead of being interned.
    pub own_nodes: Vec<MdId>,
}

/// What a module-level block holds besides nodes, with metadata numbers still unresolved.
#[derive(Default)]
pub(super) struct Extras {
    pub named: Vec<(Name, Vec<u64>)>,
    pub global_attachments: Vec<Vec<u64>>,
}

struct RawNode {
    entry: usize,
    kind: NodeKind,
    distinct: bool,
    fields: Range<usize>,
}

impl<'a> Table<'a> {
    pub fn inside(outer: &'a Table<'a>) -> Self {
        Self { outer: Some(outer), ..Self::default() }
    }

    fn first_number(&self) -> usize {
        self.outer.map_or(0, |outer| outer.entries.len())
    }

    /// Strings come back interned.
    pub fn entry(&self, context: &Context, number: u64) -> Result<Entry> {
        match (self.outer, number.checked_sub(self.first_number() as u64)) {
            (Some(outer), None) => outer.entry(context, number),
            (_, index) => Ok(match lookup(&self.entries, index.unwrap_or(number), "metadata node")? {
                Entry::String(index) => Entry::Known(context.string_metadata(self.strings[index as usize])),
                entry => entry,
            }),
        }
    }

    /// `None` if it was stripped.
    pub fn get(&self, context: &Context, number: u64) -> Result<Option<MdId>> {
        match self.entry(context, number)? {
            Entry::Known(id) => Ok(Some(id)),
            Entry::Stripped => Ok(None),
            _ => Err(Error::unsupported("function-local metadata outside a debug record")),
        }
    }

    pub fn require(&self, context: &Context, number: u64) -> Result<MdId> {
        self.get(context, number)?.ok_or_else(|| Error::unsupported("debug info as an operand"))
    }

    pub fn list(&self, index: u32) -> &[u64] {
        self.lists.get(index as usize).map_or(&[], |list| list)
    }

    /// Resolves pairs of a kind and a node.
    pub fn attachments(&self, environment: &Environment<'_>, pairs: &[u64], out: &mut Vec<Attachment>) -> Result<()> {
        for pair in pairs.chunks_exact(2) {
            let kind = environment.kinds.get(&pair[0]).ok_or_else(|| Error::malformed("undefined metadata kind"))?;
            match self.get(environment.context, pair[1])? {
                Some(id) if environment.context.node(id).is_none() => {
                    return Err(Error::malformed("an attachment is not a node"));
                }
                Some(_) if environment.strip_debug && *kind == Name::HEAP_ALLOC_SITE => {}
                // An offset into the source, which only the compiler could use, and which every edit moves.
                Some(_) if environment.discard_names && *kind == Name::SRCLOC => {}
                // These serve only ThinLTO and LLVM's inliner. The first hashes a local's folder, and both keep equal code apart.
                Some(_) if environment.discard_names && matches!(*kind, Name::GUID | Name::INLINE_HISTORY) => {}
                Some(node) => out.push((*kind, node)),
                None => {}
            }
        }
        Ok(())
    }

    /// Adds one block. `constant` gives the value with a number, unless it is local to the function.
    pub fn read(
        &mut self,
        environment: &Environment<'_>,
        mut cursor: Cursor<'a, '_>,
        constant: impl Fn(usize) -> Option<ConstId>,
    ) -> Result<Extras> {
        let context = environment.context;
        let mut nodes = Vec::new();
        let mut pool = Vec::new();
        let mut extras = Extras::default();
        let mut name = Name::EMPTY;
        let mut record = Record::default();
        while cursor.next_record(&mut record)? {
            match record.code {
                code::STRINGS => self.add_strings(&record)?,
                code::INDEX | code::INDEX_OFFSET => {}
                code::NAME => name = context.name(record.text()),
                code::NAMED => extras.named.push((name, record.fields.clone())),
                code::GLOBAL_ATTACHMENT => extras.global_attachments.push(record.fields.clone()),
                code::ARGUMENT_LIST => {
                    self.entries.push(Entry::List(self.lists.len() as u32));
                    self.lists.push(record.fields[..].into());
                }
                code::VALUE => {
                    let mut fields = Fields(&record.fields);
                    lookup(environment.types, fields.next()?, "type")?;
                    let number = fields.next()? as u32;
                    let known = constant(number as usize).map(|constant| context.constant_metadata(constant));
                    self.entries.push(known.map_or(Entry::Local(number), Entry::Known));
                }
                _ => {
                    let (kind, distinct) = classify(&mut record, environment.dialect)?;
                    if environment.strip_debug && kind != NodeKind::Tuple {
                        self.entries.push(Entry::Stripped);
                        continue;
                    }
                    let fields = pool.len()..pool.len() + record.fields.len();
                    pool.extend_from_slice(&record.fields);
                    nodes.push(RawNode { entry: self.entries.len(), kind, distinct, fields });
                    self.entries.push(if distinct { Entry::Known(context.reserve_node()) } else { Entry::Pending });
                }
            }
        }
        for distinct in [false, true] {
            for raw in nodes.iter().filter(|raw| raw.distinct == distinct) {
                self.build(context, raw, &pool[raw.fields.clone()])?;
            }
        }
        Ok(extras)
    }

    fn add_strings(&mut self, record: &Record<'a>) -> Result<()> {
        let invalid = || Error::malformed("invalid metadata string table");
        let &[count, offset] = &record.fields[..] else { return Err(invalid()) };
        let (lengths, mut text) = record.blob.split_at_checked(offset as usize).ok_or_else(invalid)?;
        for length in Cursor::vbr6_list(lengths, count)? {
            self.entries.push(Entry::String(self.strings.len() as u32));
            self.strings.push(text.split_off(..length as usize).ok_or_else(invalid)?);
        }
        Ok(())
    }

    fn build(&mut self, context: &Context, raw: &RawNode, record: &[u64]) -> Result<()> {
        let mut fields = Vec::with_capacity(record.len());
        for (index, &value) in record.iter().enumerate() {
            if value == 0 || !raw.kind.is_reference(index) {
                fields.push(value);
                continue;
            }
            let local = (value as usize - 1).checked_sub(self.first_number());
            if let Some(entry @ Entry::Pending) = local.and_then(|index| self.entries.get_mut(index)) {
                *entry = Entry::Known(context.reserve_node());
            }
            // Only tuples remain when debug info is stripped, and they simply lose such operands.
            if let Some(id) = self.get(context, value - 1)? {
                fields.push(u64::from(id.0) + 1);
            }
        }
        let node = Node { kind: raw.kind, distinct: raw.distinct, fields: fields.into() };
        match self.entries[raw.entry] {
            Entry::Known(reserved) => {
                self.own_nodes.push(reserved);
                context.fill_node(reserved, node);
            }
            _ => self.entries[raw.entry] = Entry::Known(context.add_node(node)),
        }
        Ok(())
    }
}

/// Finds a node record's kind and distinctness, and brings its fields into the form that [`Node`] keeps.
fn classify(record: &mut Record<'_>, dialect: Dialect) -> Result<(NodeKind, bool)> {
    if let code::TUPLE | code::DISTINCT_TUPLE = record.code {
        return Ok((NodeKind::Tuple, record.code == code::DISTINCT_TUPLE));
    }
    let kind = NodeKind::decode(record.code.into())?;
    if record.fields.is_empty() || !kind.decode_fields(&mut record.fields, dialect) {
        return Err(Error::unsupported(format!("a {kind:?} node with {} fields", record.fields.len())));
    }
    // A location's scope is the one reference that is not stored plus one.
    if let (NodeKind::Location, Some(scope)) = (kind, record.fields.get_mut(field::LOCATION_SCOPE)) {
        *scope = scope.saturating_add(1);
    }
    let distinct = record.fields[0] & 1 != 0;
    record.fields[0] &= !1;
    Ok((kind, distinct))
}
