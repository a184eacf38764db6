//! A first, shallow pass over a file: its modules, their global records, and where every other block lies.
//!
//! It needs no [`Context`](crate::ir::Context), so the linker can list symbols without building any IR.

use crate::bitstream::codes::{self, block, identification, module};
use crate::bitstream::{Block, BlockInfo, Cursor, Entry, Record};
use crate::ir::{AsmTarget, ComdatKind, Dialect, Linkage, UnnamedAddr, Visibility, append_asm};
use crate::{Error, Result};
use std::borrow::Cow;
use std::ops::Range;

pub(super) const MAGIC: &[u8] = b"BC\xC0\xDE";

/// The modules of one bitcode file. Most files have one.
pub struct File<'data> {
    pub modules: Vec<Outline<'data>>,
    /// LLVM's own symbol table, if the producer left one.
    pub(crate) symbol_table: &'data [u8],
}

#[derive(Default)]
pub struct Outline<'data> {
    pub producer: String,
    pub triple: String,
    pub data_layout: String,
    pub source_filename: Vec<u8>,
    pub asm: Vec<u8>,
    /// As [`Header::asm_targets`](crate::ir::Header::asm_targets).
    pub asm_targets: Vec<(usize, AsmTarget)>,
    pub globals: Vec<GlobalRecord<'data>>,
    pub comdats: Vec<(&'data [u8], ComdatKind)>,
    pub(crate) bytes: &'data [u8],
    pub(crate) strings: &'data [u8],
    pub(crate) sections: Vec<Vec<u8>>,
    pub(crate) gc_names: Vec<Vec<u8>>,
    pub(crate) block_info: BlockInfo,
    pub(crate) blocks: Vec<Block>,
    /// A record that this reader does not know. Symbols can still be listed, but the IR cannot be built.
    pub(crate) unknown_record: Option<u32>,
    fields: Vec<u64>,
    /// For the next fragment of assembly.
    asm_target: AsmTarget,
}

/// The properties that all four kinds of global record share.
pub struct GlobalRecord<'data> {
    pub name: &'data [u8],
    pub linkage: Linkage,
    pub is_definition: bool,
    /// An index into [`Outline::comdats`].
    pub comdat: Option<u32>,
    pub visibility: Visibility,
    pub unnamed_addr: UnnamedAddr,
    pub(crate) thread_local: u8,
    pub(crate) code: u32,
    fields: Range<usize>,
}

impl GlobalRecord<'_> {
    pub fn is_function(&self) -> bool {
        self.code == module::FUNCTION
    }

    /// Whether the module's object would define it. An `available_externally` definition is only there to be read.
    pub fn is_emitted(&self) -> bool {
        self.is_definition && self.linkage != Linkage::AvailableExternally
    }
}

/// Where each kind of global record keeps the shared properties, counted after the name.
pub(crate) struct GlobalFields {
    pub visibility: usize,
    pub dso_local: usize,
    pub partition: usize,
    pub unnamed_addr: Option<usize>,
    pub thread_local: Option<usize>,
    pub dll_storage: Option<usize>,
    pub comdat: Option<usize>,
    pub section: Option<usize>,
    pub alignment: Option<usize>,
    pub attributes: Option<usize>,
    pub count: usize,
}

impl GlobalFields {
    pub const LINKAGE: usize = 3;

    #[rustfmt::skip]
    pub fn of(code: u32, dialect: Dialect) -> Self {
        match code {
            module::VARIABLE => Self {
                alignment: Some(4), section: Some(5), visibility: 6, thread_local: Some(7), unnamed_addr: Some(8),
                dll_storage: Some(10), comdat: Some(11), attributes: Some(12), dso_local: 13, partition: 14, count: 18,
            },
            module::FUNCTION => Self {
                attributes: Some(4), alignment: Some(5), section: Some(6), visibility: 7, unnamed_addr: Some(9),
                dll_storage: Some(11), comdat: Some(12), dso_local: 15, partition: 17, thread_local: None,
                count: dialect.release().function_fields,
            },
            module::ALIAS => Self {
                visibility: 4, dll_storage: Some(5), thread_local: Some(6), unnamed_addr: Some(7), dso_local: 8,
                partition: 9, count: 11, comdat: None, section: None, alignment: None, attributes: None,
            },
            _ => Self {
                visibility: 4, dso_local: 5, partition: 6, count: 8, dll_storage: None, thread_local: None,
                unnamed_addr: None, comdat: None, section: None, alignment: None, attributes: None,
            },
        }
    }
}

/// Records grow at their ends, so a missing field has its default.
pub(crate) fn field_or_zero(fields: &[u64], index: impl Into<Option<usize>>) -> u64 {
    index.into().and_then(|index| fields.get(index)).copied().unwrap_or(0)
}

impl<'data> File<'data> {
    pub fn read(bytes: &'data [u8]) -> Result<Self> {
        let bytes = without_wrapper(bytes)?;
        let mut file = Self { modules: Vec::new(), symbol_table: &[] };
        let mut awaiting_strings = Vec::new();
        let mut producer = String::new();
        let mut record = Record::default();
        let mut offset = 4;
        // Archivers and section alignment may leave a little padding at the end.
        while offset + 8 < bytes.len() {
            let block = match Cursor::top_level(bytes, offset).next(&mut record)? {
                Entry::Block(block) => block,
                _ if bytes[offset..].iter().all(|&byte| byte == 0) => break,
                _ => return Err(Error::malformed("expected a block at the top level")),
            };
            offset = block.end;
            match block.id {
                block::IDENTIFICATION => producer = read_producer(bytes, block)?,
                block::MODULE => awaiting_strings.push((block, std::mem::take(&mut producer))),
                block::SYMBOL_TABLE => file.symbol_table = read_blob(bytes, block)?,
                block::STRING_TABLE => {
                    let strings = read_blob(bytes, block)?;
                    for (block, producer) in awaiting_strings.drain(..) {
                        let mut outline = Outline { producer, bytes, strings, ..Outline::default() };
                        outline.scan(block)?;
                        file.modules.push(outline);
                    }
                }
                _ => {}
            }
        }
        if file.modules.is_empty() || !awaiting_strings.is_empty() {
            return Err(Error::malformed("the file is truncated, or older than LLVM 5: it has no string table"));
        }
        Ok(file)
    }
}

pub(super) fn without_wrapper(mut bytes: &[u8]) -> Result<&[u8]> {
    let word = |index: usize| Some(u32::from_le_bytes(*bytes.get(index * 4..)?.first_chunk()?) as usize);
    if word(0) == Some(0x0B17_C0DE) {
        let inner = match (word(2), word(3)) {
            (Some(offset), Some(size)) => bytes.get(offset..offset + size),
            _ => None,
        };
        bytes = inner.ok_or_else(|| Error::malformed("the file is truncated"))?;
    }
    if bytes.starts_with(MAGIC) { Ok(bytes) } else { Err(Error::malformed("the magic number is missing")) }
}

fn read_producer(bytes: &[u8], block: Block) -> Result<String> {
    let info = BlockInfo::default();
    let mut cursor = Cursor::enter(bytes, block, &info);
    let mut record = Record::default();
    let mut producer = String::new();
    while cursor.next_record(&mut record)? {
        match record.code {
            identification::PRODUCER => producer = String::from_utf8_lossy(&record.text()).into_owned(),
            identification::EPOCH if record.fields != [0] => {
                return Err(Error::unsupported(format!("the bitcode epoch of {producer}")));
            }
            _ => {}
        }
    }
    Ok(producer)
}

fn read_blob(bytes: &[u8], block: Block) -> Result<&[u8]> {
    let mut record = Record::default();
    let found = Cursor::enter(bytes, block, &BlockInfo::default()).next_record(&mut record)?;
    Ok(if found && record.code == codes::ENTRY { record.blob } else { &[] })
}

/// The major version in a producer string such as `LLVM22.1.8`.
pub(crate) fn llvm_version(producer: &str) -> Option<u32> {
    producer.strip_prefix("LLVM")?.split('.').next()?.parse().ok()
}

impl<'data> Outline<'data> {
    /// The major version of the LLVM that wrote the module, if it says.
    pub fn llvm_version(&self) -> Option<u32> {
        llvm_version(&self.producer)
    }

    /// `None` if that LLVM is too old or too new for the reader.
    pub fn dialect(&self) -> Option<Dialect> {
        Dialect::of(self.llvm_version()?)
    }

    /// A global's name as it will stand in an object file.
    pub fn symbol_name(&self, global: &GlobalRecord<'data>) -> Cow<'data, [u8]> {
        match global.name {
            [1, verbatim @ ..] => verbatim.into(),
            name if self.data_layout.contains("m:o") && !name.starts_with(b"llvm.") => [b"_", name].concat().into(),
            name => name.into(),
        }
    }

    pub(crate) fn fields(&self, global: &GlobalRecord<'_>) -> &[u64] {
        &self.fields[global.fields.clone()]
    }

    pub fn section(&self, global: &GlobalRecord<'_>) -> Option<&[u8]> {
        let number =
            field_or_zero(self.fields(global), GlobalFields::of(global.code, Dialect::NEWEST).section) as usize;
        self.sections.get(number.checked_sub(1)?).map(Vec::as_slice)
    }

    /// Whether the record says that the global is in the same program or library as its module.
    pub fn is_dso_local(&self, global: &GlobalRecord<'_>) -> bool {
        field_or_zero(self.fields(global), GlobalFields::of(global.code, Dialect::NEWEST).dso_local) != 0
    }

    pub fn is_constant(&self, global: &GlobalRecord<'_>) -> bool {
        global.code == module::VARIABLE && self.fields(global)[1] & 1 != 0
    }

    /// Whether any function has a personality routine.
    pub fn handles_exceptions(&self) -> bool {
        const PERSONALITY: usize = 14;
        let mut functions = self.globals.iter().filter(|global| global.is_function());
        functions.any(|function| field_or_zero(self.fields(function), PERSONALITY) != 0)
    }

    /// The index of the global that an alias or ifunc names, unless it names an expression.
    pub fn target(&self, record: &GlobalRecord<'_>) -> Option<u32> {
        if !matches!(record.code, module::ALIAS | module::IFUNC) {
            return None;
        }
        let target = self.fields(record)[2];
        (target < self.globals.len() as u64).then_some(target as u32)
    }

    pub(crate) fn string(&self, offset: u64, size: u64) -> Result<&'data [u8]> {
        let name = self.strings.get(offset as usize..).and_then(|rest| rest.get(..size as usize));
        name.ok_or_else(|| Error::malformed("a name lies outside the string table"))
    }

    pub(crate) fn enter(&self, block: Block) -> Cursor<'data, '_> {
        Cursor::enter(self.bytes, block, &self.block_info)
    }

    fn scan(&mut self, module: Block) -> Result<()> {
        let none = BlockInfo::default();
        let mut cursor = Cursor::enter(self.bytes, module, &none);
        let mut record = Record::default();
        loop {
            match cursor.next(&mut record)? {
                Entry::End => return Ok(()),
                Entry::Block(block) if block.id == block::INFO => self.block_info = BlockInfo::read(self.bytes, block)?,
                Entry::Block(block) => self.blocks.push(block),
                Entry::Record => self.add_record(&record)?,
            }
        }
    }

    fn add_record(&mut self, record: &Record<'_>) -> Result<()> {
        let text = || String::from_utf8_lossy(&record.text()).into_owned();
        match (record.code, &record.fields[..]) {
            (module::VERSION, [2]) | (module::VALUE_NAMES_OFFSET | module::HASH, _) => {}
            // It repeats the `guid` attachments, for a reader that skips metadata.
            (module::GUID_LIST, _) => {}
            (module::VERSION, _) => return Err(Error::unsupported("the module's format version")),
            (module::TRIPLE, _) => self.triple = text(),
            (module::DATA_LAYOUT, _) => self.data_layout = text(),
            (module::SOURCE_FILENAME, _) => self.source_filename = record.text(),
            (module::ASM, _) => {
                let target = std::mem::take(&mut self.asm_target);
                append_asm(&mut self.asm, &mut self.asm_targets, &record.text(), &target);
            }
            (module::ASM_PROPERTY, _) => {
                let text = record.text();
                let mut parts = text.splitn(2, |&byte| byte == 0);
                match parts.next().and_then(|key| self.asm_target.property_mut(key)) {
                    Some(value) => *value = parts.next().unwrap_or_default().to_vec(),
                    None => self.unknown_record = Some(record.code),
                }
            }
            (module::SECTION_NAME, _) => self.sections.push(record.text()),
            (module::GC_NAME, _) => self.gc_names.push(record.text()),
            (module::COMDAT, &[offset, size, kind, ..]) => {
                self.comdats.push((self.string(offset, size)?, ComdatKind::decode(kind)?));
            }
            (module::VARIABLE | module::FUNCTION | module::ALIAS | module::IFUNC, [offset, size, fields @ ..]) => {
                self.add_global(record.code, self.string(*offset, *size)?, fields)?;
            }
            (code, _) => self.unknown_record = Some(code),
        }
        Ok(())
    }

    fn add_global(&mut self, code: u32, name: &'data [u8], fields: &[u64]) -> Result<()> {
        let at = GlobalFields::of(code, Dialect::NEWEST);
        let comdat = field_or_zero(fields, at.comdat);
        if fields.len() <= GlobalFields::LINKAGE
            || comdat > self.comdats.len() as u64
            || field_or_zero(fields, at.section) > self.sections.len() as u64
        {
            return Err(Error::malformed("invalid record of a global"));
        }
        self.globals.push(GlobalRecord {
            name,
            linkage: Linkage::decode(fields[GlobalFields::LINKAGE])?,
            is_definition: match code {
                module::VARIABLE => fields[2] != 0,
                module::FUNCTION => fields[2] == 0,
                _ => true,
            },
            comdat: (comdat as u32).checked_sub(1),
            visibility: Visibility::decode(field_or_zero(fields, at.visibility))?,
            unnamed_addr: UnnamedAddr::decode(field_or_zero(fields, at.unnamed_addr))?,
            thread_local: field_or_zero(fields, at.thread_local) as u8,
            code,
            fields: self.fields.len()..self.fields.len() + fields.len(),
        });
        self.fields.extend_from_slice(fields);
        Ok(())
    }
}
