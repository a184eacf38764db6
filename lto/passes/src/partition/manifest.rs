//! Says what goes into one partition, without reading any body or debug info.
//!
//! A manifest has the partition's globals under their final names and linkage. The module is built from it alone, and
//! its key hashes every field. So a partition whose key is as before would come out as before.

use super::aliases;
use super::names::Names;
use super::plan::{Part, Plan};
use crate::analysis::is_busy;
use crate::engine::{LazyGlobal, Program, QueryCache, UsedList};
use crate::intrinsics::Intrinsic;
use crate::link::make_declaration;
use ingot_bitcode::ir::{
    CastOp, ConstId, ConstKind, Context, DataLayout, Expression, Global, GlobalId, GlobalKind, Header, Linkage, MdId,
    Name, Type, TypeId, Variable, Visibility,
};
use ingot_bitcode::stable::{Encoder, Fingerprint};
use ingot_codegen::FunctionFacts;

/// Other partitions get a copy of a constant up to this size to look into, as for `strlen` or `memcpy`.
const MAX_VISIBLE_CONSTANT: u64 = 128;
/// Flags that describe a compile step or a summary, or that name globals all over the program.
const DROPPED_FLAGS: [&[u8]; 5] =
    [b"ThinLTO", b"EnableSplitLTOUnit", b"UnifiedLTO", b"CG Profile", b"Virtual Function Elim"];

/// Named metadata that each partition has its own version of, or that the compiler or the linker has acted on.
const SETTLED_METADATA: [&[u8]; 4] = [b"llvm.module.flags", b"llvm.dbg.cu", b"llvm.dependent-libraries", b"llvm.gcov"];

#[derive(Clone, Copy, PartialEq)]
pub enum Purpose {
    Compile,
    Store,
}

pub struct Manifest {
    /// Its named metadata starts with the module flags, and lacks the compile units.
    pub header: Header,
    pub definitions: Vec<Member>,
    pub imports: Vec<(GlobalId, LazyGlobal)>,
    /// Globals that the program does not have.
    pub extra: Vec<Global>,
    /// As [`Part::shares_types`].
    pub shares_types: bool,
    /// As [`Part::is_native`].
    pub is_native: bool,
    /// The compile units of each module in [`Part::adopts`], which may be proxies.
    adopted_units: Vec<Vec<MdId>>,
}

/// One definition of a partition.
pub struct Member {
    pub id: GlobalId,
    pub global: LazyGlobal,
    pub function: Option<FunctionFacts>,
    pub is_pinned: bool,
    pub has_new_signature: bool,
    /// For a variable with debug info, the compile units of which one lists it. They may be proxies.
    units: Vec<MdId>,
}

impl Manifest {
    pub fn key(&self, context: &Context, cache: &QueryCache) -> Fingerprint {
        let Self { header, definitions, imports, extra, shares_types, is_native, adopted_units } = self;
        let mut key = Encoder::new(context, Some(&cache.fingerprints));
        key.put(header).put(shares_types).put(is_native).put(adopted_units).put(&(definitions.len(), imports.len()));
        for Member { id, global, function, is_pinned, has_new_signature, units } in definitions {
            let body = global.function().and_then(|function| function.body.as_ref());
            key.put(id).global(global).debug_attachments(global).put(&body.map(|it| it.fingerprint(context, cache)));
            key.put(function).put(is_pinned).put(has_new_signature).put(units);
        }
        for (id, import) in imports {
            key.put(id).global(import).debug_attachments(import);
        }
        for global in extra {
            key.global(global);
        }
        key.fingerprint()
    }
}

/// The little of the program that building from a manifest may use.
#[derive(Clone, Copy)]
pub struct Materializer<'a>(&'a Program<'a>);

impl<'a> Materializer<'a> {
    pub fn new(program: &'a Program<'a>) -> Self {
        Self(program)
    }

    pub fn context(self) -> &'a Context {
        self.0.context
    }

    pub fn layout(self) -> &'a DataLayout {
        &self.0.layout
    }

    pub fn materialize(self, id: GlobalId, global: LazyGlobal) -> Global {
        self.0.materialize_copy(id, global)
    }

    pub fn unused_ids(self) -> impl Iterator<Item = GlobalId> + use<> {
        (self.0.len()..).map(GlobalId::new)
    }
}

/// Writes the manifests of a plan's parts.
pub struct Manifests<'a> {
    pub program: &'a Program<'a>,
    pub purpose: Purpose,
    pub plan: &'a Plan,
    pub names: Names,
}

impl Manifests<'_> {
    pub fn of(&self, part: &Part) -> Manifest {
        let mut extra = Vec::new();
        let members = part.definitions.iter().enumerate();
        let definitions = members.map(|(position, &id)| self.member(id, position, &mut extra)).collect();
        extra.extend(self.lists(part));
        let asks_for_sizes = self.purpose == Purpose::Compile && self.asks_for_sizes(part);
        Manifest {
            header: self.header(part),
            definitions,
            imports: part.imports.iter().map(|&id| (id, self.import(part, id, asks_for_sizes))).collect(),
            extra,
            shares_types: part.shares_types,
            is_native: part.is_native,
            adopted_units: part.adopts.iter().map(|&module| self.listed_units(module)).collect(),
        }
    }

    fn listed_units(&self, module: usize) -> Vec<MdId> {
        self.program.sources[module].header.named(self.program.context.name("llvm.dbg.cu")).to_vec()
    }

    fn member(&self, id: GlobalId, position: usize, extra: &mut Vec<Global>) -> Member {
        let program = self.program;
        let facts = program.facts(id);
        let has_debug_info = !program.debug_attachments(id).is_empty();
        Member {
            id,
            global: self.definition(id, extra),
            function: self.function_facts(id, position),
            is_pinned: facts.pinned,
            has_new_signature: facts.new_signature,
            units: if has_debug_info { self.listed_units(program.origin(id).0 as usize) } else { Vec::new() },
        }
    }

    /// `None` unless the definition is a function.
    fn function_facts(&self, id: GlobalId, position: usize) -> Option<FunctionFacts> {
        let program = self.program;
        let mut function = FunctionFacts {
            position,
            length: program.summary(id)?.length,
            is_modified: program.facts(id).modified,
            heat: program.facts(id).heat,
            is_busy: is_busy(program, id),
            has_only_known_calls: program.untracked(id).has_only_known_calls,
            is_opaque: !program.is_transparent(id),
            is_coroutine: false,
            has_deferred_constants: false,
        };
        for callee in program.callees(id) {
            match program.facts(callee).intrinsic {
                Some(Intrinsic::Coroutine) => function.is_coroutine = true,
                Some(Intrinsic::IsConstant | Intrinsic::ObjectSize) => function.has_deferred_constants = true,
                _ => {}
            }
        }
        Some(function)
    }

    fn definition(&self, id: GlobalId, extra: &mut Vec<Global>) -> LazyGlobal {
        let mut global = self.program.lazy_copy(id);
        global.attachments.retain(|(kind, _)| ![Name::TYPE, Name::VCALL_VISIBILITY].contains(kind));
        let name = self.names.of(id);
        if !self.names.is_shared(id) || !global.linkage.is_local() {
            return Global { name, ..global };
        }
        if !self.program.facts(id).pinned || name == global.name {
            return Global { name, linkage: Linkage::External, visibility: Visibility::Hidden, ..global };
        }
        // Assembly text needs the old name, so the new one is an alias.
        extra.push(Global {
            visibility: Visibility::Hidden,
            address_space: global.address_space,
            thread_local: global.thread_local,
            dso_local: true,
            ..Global::new(name, global.value_type, GlobalKind::Alias(self.program.address(id)))
        });
        global
    }

    /// Whether a function has `llvm.objectsize` still to be answered, as for `_FORTIFY_SOURCE`.
    fn asks_for_sizes(&self, part: &Part) -> bool {
        part.imports.iter().any(|&id| self.program.facts(id).intrinsic == Some(Intrinsic::ObjectSize))
    }

    fn import(&self, part: &Part, id: GlobalId, asks_for_sizes: bool) -> LazyGlobal {
        let program = self.program;
        let context = self.program.context;
        let original = self.program.interface(id);
        let mut global = Global { name: self.names.of(id), ..program.lazy_copy(id) };
        if global.linkage.is_local() {
            global.visibility = Visibility::Hidden;
        }
        make_declaration(context, &mut global);
        if program.facts(id).is_direct_unless_pic {
            global.dso_local = program.module_flag(&program.sources[part.source], "PIC Level").is_none();
        }
        global.attachments.retain(|&(kind, _)| kind != Name::TYPE);
        let is_small =
            || program.layout.size(context, global.value_type).is_some_and(|size| size <= MAX_VISIBLE_CONSTANT);
        if let Some(value) = original.initializer()
            && program.facts(id).immutable
            && is_small()
            && !names_a_global(context, value)
            && let Some(variable) = global.variable_mut()
        {
            variable.initializer = Some(value);
            global.linkage = Linkage::AvailableExternally;
        }
        if self.purpose == Purpose::Compile {
            // LLVM trusts the size only of a definition.
            let is_buffer = program.facts(id).exact && original.variable().is_some_and(|it| !it.constant);
            let needs_definition = self.plan.is_aliased[id.index()] || asks_for_sizes && is_buffer;
            aliases::describe(program, id, needs_definition, &mut global);
        }
        global
    }

    /// The arrays that name constructors, destructors, and globals that must be kept.
    fn lists(&self, part: &Part) -> Vec<Global> {
        let program = self.program;
        let context = self.program.context;
        let structors = |list: &[(ConstId, ConstId)]| -> Vec<ConstId> {
            if !part.has_structors {
                return Vec::new();
            }
            list.iter().map(|&(priority, function)| structor_entry(context, priority, function)).collect()
        };
        let used = |list| -> Vec<ConstId> {
            let members = part.definitions.iter().filter(|&&id| program.facts(id).used == Some(list));
            members.map(|&id| generic_address(program, id)).collect()
        };
        let lists = [
            ("llvm.global_ctors", "", structors(&program.constructors)),
            ("llvm.global_dtors", "", structors(&program.destructors)),
            ("llvm.used", "llvm.metadata", used(UsedList::Linker)),
            ("llvm.compiler.used", "llvm.metadata", used(UsedList::Compiler)),
        ];
        let mut arrays = Vec::new();
        for (name, section, members) in lists {
            let Some(&first) = members.first() else { continue };
            let ty =
                context.intern_type(Type::Array { length: members.len() as u64, element: context.constant(first).ty });
            let initializer = Some(context.intern_constant(ty, ConstKind::Aggregate(members.into())));
            let variable = GlobalKind::Variable(Variable { initializer, ..Variable::default() });
            let array = Global::new(context.name(name), ty, variable);
            arrays.push(Global { linkage: Linkage::Appending, section: context.name(section), ..array });
        }
        arrays
    }

    fn module_flags(&self, part: &Part) -> Vec<MdId> {
        const INTERPOSITION: &str = "SemanticInterposition";
        let context = self.program.context;
        let source = &self.program.sources[part.source];
        let is_kept = |&flag: &MdId| {
            let key = context.tuple_operands(flag).nth(1).and_then(|key| context.metadata_text(key));
            key.is_some_and(|key| !DROPPED_FLAGS.contains(&key))
        };
        let all = source.header.named(context.name("llvm.module.flags"));
        let mut flags: Vec<MdId> = all.iter().copied().filter(is_kept).collect();
        let mut globals = part.definitions.iter().chain(&part.imports);
        if self.purpose == Purpose::Compile
            && globals.any(|&id| aliases::is_interposable_data(self.program, id))
            && self.program.module_flag(source, INTERPOSITION).is_none()
        {
            let one = context.constant_metadata(context.int(TypeId::I32, 1));
            flags.push(context.tuple([one, context.string_metadata(INTERPOSITION), one]));
        }
        flags
    }

    fn header(&self, part: &Part) -> Header {
        let context = self.program.context;
        let source = &self.program.sources[part.source].header;
        let flags = context.name("llvm.module.flags");
        let mut named_metadata = vec![(flags, self.module_flags(part))];
        // A name that comes twice has the nodes of both.
        let carried = part.introduces.iter().flat_map(|&source| &self.program.sources[source].header.named_metadata);
        named_metadata.extend(carried.filter(|(name, _)| !SETTLED_METADATA.contains(&context.text(*name))).cloned());
        let mut header = Header {
            dialect: source.dialect,
            source_filename: source.source_filename.clone(),
            triple: source.triple.clone(),
            data_layout: source.data_layout.clone(),
            named_metadata,
            ..Header::default()
        };
        if part.has_module_asm && self.program.is_for_gpu() {
            for source in &self.program.sources {
                header.append_asm_of(&source.header);
            }
            return header;
        }
        header.asm.clone_from(&self.program.sources[part.source].version_bindings);
        if part.has_module_asm {
            header.append_asm_of(source);
        }
        header
    }
}

fn names_a_global(context: &Context, value: ConstId) -> bool {
    let mut found = false;
    context.for_each_global_in(value, |_| found = true);
    found
}

fn structor_entry(context: &Context, priority: ConstId, function: ConstId) -> ConstId {
    let members = [priority, function, ConstId::NULL];
    let fields = members.map(|member| context.constant(member).ty).into();
    let ty = context.intern_type(Type::Struct { fields, packed: false, name: None });
    context.intern_constant(ty, ConstKind::Aggregate(members.into()))
}

fn generic_address(program: &Program<'_>, id: GlobalId) -> ConstId {
    let address = program.address(id);
    if program.interface(id).address_space == 0 {
        return address;
    }
    let cast = ConstKind::Expression(Expression::Cast(CastOp::AddrSpaceCast), [address].into());
    program.context.intern_constant(TypeId::PTR, cast)
}
