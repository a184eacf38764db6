//! One partition on its way to being an object: the symbol of each global, how code reaches it, and the constants that
//! functions share.

use crate::elf::{Frames, Group, Object, Place, Relocation, SectionId, Symbol, SymbolId};
use crate::lir::TlsModel;
use crate::screen::{check_header, check_interface};
use crate::target::Target;
use crate::translate::Intrinsic;
use ingot_bitcode::ir::{
    Attr, ComdatKind, Context, DataLayout, Global, GlobalId, Linkage, Name, Slot, UnnamedAddr, Visibility,
};
use ingot_codegen::{Obstacle, Partition, Relocation as Model, Settings};
use object::elf;
use rustc_hash::{FxHashMap, FxHashSet};

/// A global of the partition.
#[derive(Clone, Copy)]
pub struct Member<'a> {
    pub global: &'a Global,
    /// The symbol of its name.
    pub named: SymbolId,
    /// The one that code refers to.
    pub symbol: SymbolId,
    /// It is in the same output, so that code needs no GOT to find it.
    pub is_near: bool,
    pub is_called_through_got: bool,
    pub tls_model: Option<TlsModel>,
    pub intrinsic: Option<Intrinsic>,
}

pub struct Unit<'a> {
    pub context: &'a Context,
    pub layout: &'a DataLayout,
    pub settings: &'a Settings,
    pub target: &'static Target,
    pub object: Object,
    pub frames: Frames,
    pub is_pic: bool,
    /// The targets of jumps through registers must be marked.
    pub guards_branches: bool,
    pub buffer_size_key: Name,
    /// The globals that the linker must keep.
    pub retained: FxHashSet<GlobalId>,
    /// The name and the group that the current function's other sections take.
    pub owner: (Vec<u8>, Option<usize>),
    /// The current function's tables.
    pub tables: Option<SectionId>,
    calls_runtime_through_got: bool,
    members: FxHashMap<GlobalId, Member<'a>>,
    by_name: FxHashMap<Name, SymbolId>,
    groups: FxHashMap<Name, usize>,
    labels: FxHashMap<(GlobalId, u32), SymbolId>,
    literals: FxHashMap<(usize, u128), SymbolId>,
}

/// Whether the object defines it.
pub fn is_emitted(global: &Global) -> bool {
    global.is_definition() && global.linkage != Linkage::AvailableExternally
}

impl<'a> Unit<'a> {
    pub fn new(partition: &'a Partition<'a>, settings: &'a Settings) -> Result<Self, Obstacle> {
        let Partition { context, layout, header, .. } = partition;
        let target = check_header(context, header)?;
        if !header.asm.is_empty() {
            return Err(Obstacle::Assembly);
        }
        let flag = |key| header.number_flag(context, key).is_some_and(|value| value != 0);
        let is_pic = settings.relocation == Model::Pic || settings.relocation == Model::AsCompiled && flag("PIC Level");
        let mut unit = Self {
            context,
            layout,
            settings,
            target,
            object: Object::new(&header.source_filename),
            frames: Frames::default(),
            is_pic,
            guards_branches: flag(target.property.1[0]),
            buffer_size_key: context.name("stack-protector-buffer-size"),
            retained: FxHashSet::default(),
            owner: (Vec::new(), None),
            tables: None,
            calls_runtime_through_got: flag("RtLibUseGOT"),
            members: FxHashMap::default(),
            by_name: FxHashMap::default(),
            groups: FxHashMap::default(),
            labels: FxHashMap::default(),
            literals: FxHashMap::default(),
        };
        let is_library = is_pic && !flag("PIE Level");
        for (id, global) in &partition.globals {
            check_interface(context, global)?;
            unit.add_member(*id, global, is_library);
        }
        Ok(unit)
    }

    fn add_member(&mut self, id: GlobalId, global: &'a Global, is_library: bool) {
        let context = self.context;
        let name = context.text(global.name);
        if name == b"llvm.used"
            && let Some(list) = global.initializer()
        {
            context.for_each_global_in(list, |id| self.retained.extend([id]));
        }
        let named = self.object.add_symbol(symbol_of(global, name));
        self.by_name.insert(global.name, named);
        let may_be_missing = global.linkage == Linkage::ExternalWeak;
        let is_bound = global.linkage.is_local() || global.visibility != Visibility::Default;
        let is_near = (global.dso_local || is_bound && !may_be_missing) && !(may_be_missing && self.is_pic);
        let mut symbol = named;
        // The linker would take the name for one that another library may replace.
        let is_exported = global.linkage == Linkage::External && !is_bound && global.comdat.is_none();
        if is_library && is_near && is_exported && is_emitted(global) && global.thread_local == 0 {
            symbol = self.object.add_temporary();
            self.object[symbol].place = Place::Alias(named, 0);
        }
        let needed_model = match (is_library, is_near) {
            (true, _) => TlsModel::Dynamic,
            (false, false) => TlsModel::InitialExec,
            (false, true) => TlsModel::LocalExec,
        };
        let tls_model = match global.thread_local {
            0 => None,
            3 => Some(needed_model.max(TlsModel::InitialExec)),
            4 => Some(TlsModel::LocalExec),
            _ => Some(needed_model),
        };
        let is_called_through_got =
            !is_near && context.attributes(global.attributes, Slot::Function).has(Attr::NonLazyBind);
        let intrinsic = name.strip_prefix(b"llvm.").and_then(Intrinsic::named);
        self.members.insert(id, Member { global, named, symbol, is_near, is_called_through_got, tls_model, intrinsic });
    }

    pub fn member(&self, id: GlobalId) -> Result<Member<'a>, Obstacle> {
        let member = *self.members.get(&id).ok_or(Obstacle::Symbol)?;
        if member.intrinsic.is_none() && self.context.text(member.global.name).starts_with(b"llvm.") {
            return Err(Obstacle::Intrinsic);
        }
        Ok(member)
    }

    /// The symbol of a function that the IR need not mention, and whether calls should go through the GOT.
    pub fn runtime_function(&mut self, name: &str) -> (SymbolId, bool) {
        let new = || self.object.add_symbol(Symbol::undefined(name.as_bytes()));
        let symbol = *self.by_name.entry(self.context.name(name)).or_insert_with(new);
        (symbol, self.calls_runtime_through_got && self.object[symbol].binding != elf::STB_LOCAL)
    }

    pub fn label(&mut self, function: GlobalId, label: u32) -> SymbolId {
        *self.labels.entry((function, label)).or_insert_with(|| self.object.add_temporary())
    }

    /// The group of a global's sections, if it needs one.
    pub fn group_of(&mut self, global: &Global) -> Result<Option<usize>, Obstacle> {
        let Some(comdat) = global.comdat else { return Ok(None) };
        if !matches!(comdat.kind, ComdatKind::Any | ComdatKind::NoDeduplicate) {
            return Err(Obstacle::Symbol);
        }
        if let Some(&known) = self.groups.get(&comdat.name) {
            return Ok(Some(known));
        }
        let named = self.by_name.get(&comdat.name).copied().filter(|&symbol| !self.object[symbol].is_temporary);
        let name = self.context.text(comdat.name);
        let signature = named.unwrap_or_else(|| self.object.add_symbol(Symbol::local(name)));
        self.object.groups.push(Group { signature, is_comdat: comdat.kind == ComdatKind::Any });
        self.groups.insert(comdat.name, self.object.groups.len() - 1);
        Ok(Some(self.object.groups.len() - 1))
    }

    /// A constant of 4, 8 or 16 bytes, in a section whose equal entries the linker merges.
    pub fn literal(&mut self, bytes: &[u8]) -> SymbolId {
        let bits = bytes.iter().fold(0, |bits, &byte| bits << 8 | u128::from(byte));
        let count = self.literals.len();
        *self.literals.entry((bytes.len(), bits)).or_insert_with(|| {
            let size = bytes.len() as u64;
            let section = self.object.merged_section(size, size, false);
            let offset = self.object[section].append(bytes, size);
            let name = format!(".LCPI{count}");
            self.object.add_symbol(Symbol { place: Place::Section(section, offset), ..Symbol::local(name.as_bytes()) })
        })
    }

    /// A new section that belongs to the current function.
    pub fn add_own_section(&mut self, prefix: &str, flags: u32) -> SectionId {
        let (name, group) = &self.owner;
        self.object.add_section([prefix.as_bytes(), b".", name].concat(), elf::SHT_PROGBITS, flags, *group)
    }

    /// Gives a symbol room among the current function's tables.
    pub fn define_table(&mut self, symbol: SymbolId, bytes: &[u8], align: u32) -> (SectionId, u64) {
        let section = self.tables.unwrap_or_else(|| self.add_own_section(".rodata", elf::SHF_ALLOC));
        self.tables = Some(section);
        let offset = self.object[section].append(bytes, align.into());
        self.object[symbol].place = Place::Section(section, offset);
        (section, offset)
    }

    pub fn add_table(&mut self, bytes: Vec<u8>, align: u32) -> SymbolId {
        let symbol = self.object.add_temporary();
        self.define_table(symbol, &bytes, align);
        symbol
    }

    /// Makes a symbol a table of 32-bit distances from its own start.
    pub fn define_relative_table(&mut self, table: SymbolId, targets: &[(SymbolId, i64)]) {
        let (section, start) = self.define_table(table, &vec![0; 4 * targets.len()], 4);
        let kind = self.target.relocations.relative_32;
        for (&(symbol, addend), at) in targets.iter().zip((0..).step_by(4)) {
            self.object[section].relocations.push(Relocation {
                offset: start + at as u64,
                kind,
                symbol,
                addend: addend + at,
            });
        }
    }

    pub fn add_relative_table(&mut self, targets: &[(SymbolId, i64)]) -> SymbolId {
        let table = self.object.add_temporary();
        self.define_relative_table(table, targets);
        table
    }
}

fn symbol_of(global: &Global, name: &[u8]) -> Symbol {
    let is_defined = is_emitted(global);
    let is_private = global.linkage == Linkage::Private;
    let name = match name {
        [] => b"__unnamed".to_vec(),
        [1, verbatim @ ..] => verbatim.to_vec(),
        _ if is_private => [b".L", name].concat(),
        _ => name.to_vec(),
    };
    let has_default_visibility = global.visibility == Visibility::Default;
    Symbol {
        name,
        kind: if global.thread_local != 0 { elf::STT_TLS } else { elf::STT_NOTYPE },
        binding: match global.linkage {
            linkage if linkage.is_local() => elf::STB_LOCAL,
            linkage if linkage.is_weak() => elf::STB_WEAK,
            _ => elf::STB_GLOBAL,
        },
        visibility: match global.visibility {
            Visibility::Default => elf::STV_DEFAULT,
            Visibility::Hidden => elf::STV_HIDDEN,
            Visibility::Protected => elf::STV_PROTECTED,
        },
        is_temporary: is_private && global.thread_local == 0,
        is_significant: global.thread_local == 0
            && match global.unnamed_addr {
                UnnamedAddr::None => true,
                UnnamedAddr::Local => is_defined && !global.linkage.is_local() && has_default_visibility,
                UnnamedAddr::Global => false,
            },
        ..Symbol::undefined(b"")
    }
}
