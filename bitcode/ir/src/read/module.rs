//! What the functions of one module share, and its globals without their bodies.

use super::fields::lookup;
use super::metadata::{Environment, Extras, Table};
use super::outline::{GlobalFields, Outline, field_or_zero};
use super::{attributes, constants, types};
use crate::bitstream::codes::{block, metadata, module};
use crate::bitstream::{Block, Record};
use crate::ir::{
    Alignment, Attachment, AttrsId, Comdat, ConstId, ConstKind, Context, Dialect, Expression, Function, Global,
    GlobalId, GlobalKind, Header, Linkage, MdId, Name, TypeId, Variable, Visibility,
};
use crate::{Error, Result};
use rustc_hash::FxHashMap;

#[derive(Clone, Copy, Debug, Default)]
pub struct Options {
    /// Drop the names of local values and struct types, so that equal structs of different modules are one type.
    pub discard_names: bool,
    pub strip_debug: bool,
}

pub struct ModuleReader<'a> {
    pub(super) context: &'a Context,
    pub(super) outline: &'a Outline<'a>,
    pub(super) options: Options,
    pub(super) types: Vec<TypeId>,
    pub(super) attribute_lists: Vec<AttrsId>,
    /// The globals' addresses, then the module-level constants.
    pub(super) values: Vec<ConstId>,
    pub(super) metadata: Table<'a>,
    pub(super) bundle_tags: Vec<Name>,
    pub(super) sync_scopes: Vec<Name>,
    /// The blocks whose address a module-level constant takes, by the address of their function.
    pub(super) block_labels: FxHashMap<ConstId, Vec<u32>>,
    kinds: FxHashMap<u64, Name>,
    header: Header,
    attachments: FxHashMap<usize, Vec<Attachment>>,
    pub(super) bodies: Vec<Option<Block>>,
}

impl<'a> ModuleReader<'a> {
    /// `ids` says, for each global of the outline, by which id constants shall name it. That is how modules are
    /// linked: the caller gives globals of the same name the same id.
    pub fn open(context: &'a Context, outline: &'a Outline<'a>, ids: &[GlobalId], options: Options) -> Result<Self> {
        let mut reader = Self::open_without_metadata(context, outline, ids, options)?;
        reader.read_metadata()?;
        Ok(reader)
    }

    /// As [`Self::open`], for a caller that needs no bodies, no attachments and no named metadata.
    pub fn open_without_metadata(
        context: &'a Context,
        outline: &'a Outline<'a>,
        ids: &[GlobalId],
        options: Options,
    ) -> Result<Self> {
        let dialect = check_dialect(outline)?;
        let mut reader = Self {
            context,
            outline,
            options,
            types: Vec::new(),
            attribute_lists: vec![AttrsId::NONE],
            values: Vec::new(),
            metadata: Table::default(),
            bundle_tags: Vec::new(),
            sync_scopes: vec![Name::SINGLE_THREAD, Name::EMPTY],
            block_labels: FxHashMap::default(),
            kinds: FxHashMap::default(),
            header: Header {
                dialect,
                source_filename: outline.source_filename.clone(),
                triple: outline.triple.clone(),
                data_layout: outline.data_layout.clone(),
                asm: outline.asm.clone(),
                asm_targets: outline.asm_targets.clone(),
                ..Header::default()
            },
            attachments: FxHashMap::default(),
            bodies: locate_bodies(outline)?,
        };
        reader.read_tables()?;
        reader.read_values(ids)?;
        Ok(reader)
    }

    /// The module-level metadata nodes that got an id of their own instead of being interned.
    pub fn own_nodes(&self) -> &[MdId] {
        &self.metadata.own_nodes
    }

    pub fn header(&self) -> &Header {
        &self.header
    }

    fn blocks(&self, id: u32) -> impl Iterator<Item = Block> + use<'a> {
        self.outline.blocks.iter().copied().filter(move |block| block.id == id)
    }

    fn for_each_record(&self, id: u32, mut visit: impl FnMut(&Record<'_>)) -> Result<()> {
        let mut record = Record::default();
        for block in self.blocks(id) {
            let mut cursor = self.outline.enter(block);
            while cursor.next_record(&mut record)? {
                visit(&record);
            }
        }
        Ok(())
    }

    fn names_in(&self, id: u32) -> Result<Vec<Name>> {
        let mut names = Vec::new();
        self.for_each_record(id, |record| names.push(self.context.name(record.text())))?;
        Ok(names)
    }

    fn read_tables(&mut self) -> Result<()> {
        let context = self.context;
        let outline = self.outline;
        if let Some(block) = self.blocks(block::TYPES).next() {
            self.types = types::read(context, outline.enter(block), !self.options.discard_names)?;
        }
        let groups = self.blocks(block::ATTRIBUTE_GROUPS).next();
        let lists = self.blocks(block::ATTRIBUTE_LISTS).next();
        if let (Some(groups), Some(lists)) = (groups, lists) {
            let groups = attributes::read_groups(context, outline.enter(groups), &self.types, self.header.dialect)?;
            self.attribute_lists = attributes::read_lists(context, outline.enter(lists), &groups)?;
        }
        self.bundle_tags = self.names_in(block::BUNDLE_TAGS)?;
        self.sync_scopes.extend(self.names_in(block::SYNC_SCOPES)?.into_iter().skip(2));
        let mut kinds = Vec::new();
        self.for_each_record(block::METADATA_KINDS, |record| {
            if let (metadata::KIND, Some(&number)) = (record.code, record.fields.first()) {
                kinds.push((number, context.name(&record.text()[1..])));
            }
        })?;
        self.header.attachment_kinds = kinds.iter().map(|&(_, kind)| kind).collect();
        self.kinds = kinds.into_iter().collect();
        Ok(())
    }

    fn address_space(&self, index: usize) -> u32 {
        let record = &self.outline.globals[index];
        let fields = self.outline.fields(record);
        match record.code {
            module::VARIABLE => (fields[1] >> 2) as u32,
            module::FUNCTION => field_or_zero(fields, 16) as u32,
            _ => fields[1] as u32,
        }
    }

    fn read_values(&mut self, ids: &[GlobalId]) -> Result<()> {
        let context = self.context;
        self.values = ids.iter().enumerate().map(|(i, &id)| context.address_of(id, self.address_space(i))).collect();
        for block in self.blocks(block::CONSTANTS) {
            let earlier = |number: usize| self.values.get(number).copied();
            let new = constants::read(context, self.outline.enter(block), &self.types, self.values.len(), earlier)?;
            for (function, label) in block_addresses(context, &new) {
                self.block_labels.entry(function).or_default().push(label);
            }
            self.values.extend(new);
        }
        Ok(())
    }

    pub(super) fn environment(&self) -> Environment<'_> {
        Environment {
            context: self.context,
            dialect: self.header.dialect,
            types: &self.types,
            kinds: &self.kinds,
            strip_debug: self.options.strip_debug,
            discard_names: self.options.discard_names,
        }
    }

    /// Completes [`Self::open_without_metadata`]. It must be called once at most.
    pub fn read_metadata(&mut self) -> Result<()> {
        let mut table = Table::default();
        for block in self.blocks(block::METADATA) {
            let constant = |number: usize| self.values.get(number).copied();
            let Extras { named, global_attachments } =
                table.read(&self.environment(), self.outline.enter(block), constant)?;
            for (name, numbers) in named {
                let nodes = numbers.iter().filter_map(|&number| table.get(self.context, number).transpose());
                let nodes: Vec<_> = nodes.collect::<Result<_>>()?;
                if !nodes.is_empty() || numbers.is_empty() {
                    self.header.named_metadata.push((name, nodes));
                }
            }
            for (global, pairs) in global_attachments.iter().filter_map(|record| record.split_first()) {
                let mut attachments = Vec::new();
                table.attachments(&self.environment(), pairs, &mut attachments)?;
                self.attachments.entry(*global as usize).or_default().extend(attachments);
            }
        }
        self.metadata = table;
        Ok(())
    }

    /// The global at an index of the outline. A function comes without its body.
    pub fn global(&self, index: usize) -> Result<Global> {
        let context = self.context;
        let outline = self.outline;
        let record = &outline.globals[index];
        let fields = outline.fields(record);
        let at = GlobalFields::of(record.code, self.header.dialect);
        if fields.len() > at.count {
            return Err(Error::unsupported("extra fields in the record of a global"));
        }
        let field = |index: Option<usize>| field_or_zero(fields, index);
        let partition = outline.string(field(Some(at.partition)), field(Some(at.partition + 1)))?;
        let implicitly_local = record.linkage.is_local()
            || record.visibility != Visibility::Default && record.linkage != Linkage::ExternalWeak;
        let value_type = lookup(&self.types, fields[0], "type")?;
        if record.code == module::FUNCTION && context.signature(value_type).is_none() {
            return Err(Error::malformed("a function does not have a function type"));
        }
        Ok(Global {
            name: context.name(record.name),
            kind: self.global_kind(record.code, fields)?,
            value_type,
            address_space: self.address_space(index),
            linkage: record.linkage,
            visibility: record.visibility,
            unnamed_addr: record.unnamed_addr,
            dso_local: implicitly_local || field(Some(at.dso_local)) != 0,
            thread_local: record.thread_local,
            dll_storage: field(at.dll_storage) as u8,
            align: Alignment::decode(field(at.alignment))?,
            section: outline.section(record).map_or(Name::EMPTY, |section| context.name(section)),
            partition: if partition.is_empty() { Name::EMPTY } else { context.name(partition) },
            comdat: record.comdat.map(|index| {
                let (name, kind) = outline.comdats[index as usize];
                Comdat { name: context.name(name), kind }
            }),
            attributes: lookup(&self.attribute_lists, field(at.attributes), "attribute list")?,
            attachments: self.attachments.get(&index).cloned().unwrap_or_default(),
        })
    }

    /// The value of the variable at an index of the outline, more cheaply than through [`Self::global`].
    pub fn initializer(&self, index: usize) -> Option<ConstId> {
        let record = &self.outline.globals[index];
        if record.code != module::VARIABLE {
            return None;
        }
        self.values.get(self.outline.fields(record)[2].checked_sub(1)? as usize).copied()
    }

    fn global_kind(&self, code: u32, fields: &[u64]) -> Result<GlobalKind> {
        let field = |index: usize| field_or_zero(fields, index);
        let value = |number: u64| lookup(&self.values, number, "constant");
        let optional = |index: usize| field(index).checked_sub(1).map(value).transpose();
        Ok(match code {
            module::VARIABLE => GlobalKind::Variable(Variable {
                initializer: optional(2)?,
                constant: field(1) & 1 != 0,
                externally_initialized: field(9) != 0,
                sanitizer: field(16) as u8,
                code_model: field(17) as u8,
            }),
            module::FUNCTION => GlobalKind::Function(Function {
                body: None,
                convention: field(1) as u16,
                gc: self.outline.gc_names.get((field(8) as usize).wrapping_sub(1)).map(|gc| self.context.name(gc)),
                prologue: optional(10)?,
                prefix: optional(13)?,
                personality: optional(14)?,
                preferred_align: Alignment::decode(field(19))?,
            }),
            module::ALIAS => GlobalKind::Alias(value(field(2))?),
            _ => GlobalKind::IFunc(value(field(2))?),
        })
    }
}

/// The function and label of each `blockaddress` among some constants.
pub(super) fn block_addresses(context: &Context, constants: &[ConstId]) -> impl Iterator<Item = (ConstId, u32)> {
    constants.iter().filter_map(|&id| match &context.constant(id).kind {
        ConstKind::Expression(Expression::BlockAddress(label), operands) => Some((operands[0], *label)),
        _ => None,
    })
}

fn check_dialect(outline: &Outline<'_>) -> Result<Dialect> {
    const KNOWN: [u32; 13] = [
        block::ATTRIBUTE_LISTS,
        block::ATTRIBUTE_GROUPS,
        block::CONSTANTS,
        block::FUNCTION,
        block::VALUE_NAMES,
        block::METADATA,
        block::TYPES,
        block::USE_LISTS,
        block::SUMMARY,
        block::BUNDLE_TAGS,
        block::METADATA_KINDS,
        block::FULL_LTO_SUMMARY,
        block::SYNC_SCOPES,
    ];
    // Records of other releases can look alike and mean something else.
    let Some(dialect) = outline.dialect() else {
        let known = format!("{} to {}", Dialect::OLDEST, Dialect::NEWEST.major());
        return Err(Error::unsupported(format!("written by {}, not {known}", outline.producer)));
    };
    if let Some(code) = outline.unknown_record {
        return Err(Error::unsupported(format!("module record {code}")));
    }
    match outline.blocks.iter().find(|block| !KNOWN.contains(&block.id)) {
        Some(block) => Err(Error::unsupported(format!("block {}", block.id))),
        None => Ok(dialect),
    }
}

/// Bodies stand in the order of the functions that have one.
fn locate_bodies(outline: &Outline<'_>) -> Result<Vec<Option<Block>>> {
    let mut blocks = outline.blocks.iter().copied().filter(|block| block.id == block::FUNCTION);
    let mut bodies = Vec::with_capacity(outline.globals.len());
    for global in &outline.globals {
        if global.code == module::FUNCTION && global.is_definition {
            bodies.push(Some(blocks.next().ok_or_else(|| Error::malformed("a function's body is missing"))?));
        } else {
            bodies.push(None);
        }
    }
    Ok(bodies)
}
