//! Builds one partition's module, for a code generator or for storage.

use super::debug::DebugPlan;
use super::names::Names;
use super::plan::{Part, Plan};
use super::{PreparedPartition, Purpose, RESHAPED, aliases};
use crate::analysis::is_busy;
use crate::intrinsics::Intrinsic;
use crate::link::{defined_by_inline_assembly, make_declaration};
use crate::program::{Program, UsedList};
use ingot_bitcode::ir::{
    Attr, Attribute, ConstId, ConstKind, Context, Global, GlobalId, GlobalKind, Header, InstId, Linkage, MdId, Name,
    Slot, Type, TypeId, Variable, Visibility,
};
use ingot_bitcode::write::{View, write_view};
use ingot_codegen::{CodeGenerator, FunctionFacts, Partition};

/// Other partitions get a copy of a constant up to this size to look into, as for `strlen` or `memcpy`.
const MAX_VISIBLE_CONSTANT: u64 = 128;
/// An object with more might need extended section numbers.
pub(super) const MAX_PLAIN_DEFINITIONS: usize = 10_000;
/// Flags that describe a compile step or a summary, or that name globals all over the program.
const DROPPED_FLAGS: [&[u8]; 5] =
    [b"ThinLTO", b"EnableSplitLTOUnit", b"UnifiedLTO", b"CG Profile", b"Virtual Function Elim"];

/// Named metadata that each partition has its own version of, or that the compiler or the linker has acted on.
const SETTLED_METADATA: [&[u8]; 4] = [b"llvm.module.flags", b"llvm.dbg.cu", b"llvm.dependent-libraries", b"llvm.gcov"];

pub struct Extractor<'a> {
    pub program: &'a Program<'a>,
    pub(super) purpose: Purpose,
    pub plan: &'a Plan,
    pub names: &'a Names,
}

impl Extractor<'_> {
    /// A part that only adopts debug info may turn out to have none left to carry.
    pub fn is_needed(&self, number: usize, debug: &DebugPlan) -> bool {
        self.plan.parts[number].adopts.is_empty() || debug.has_units(number)
    }

    /// Whatever this reads must be in [`Self::key`].
    pub fn prepare(&self, number: usize, debug: &DebugPlan, generator: &dyn CodeGenerator) -> PreparedPartition {
        let program = self.program;
        let part = &self.plan.parts[number];
        let (units, metadata_substitutes) = debug.view(program, number);
        let globals = self.globals(part, !units.is_empty());
        let header = self.header(part, units);
        let functions = part.definitions.iter().enumerate();
        let functions = functions.filter_map(|(position, &id)| self.function_facts(id, position)).collect();

        let mut assembly: Vec<Vec<u8>> =
            part.definitions.iter().filter_map(|&id| program.inline_assembly(id)).collect();
        assembly.push(header.asm.clone());
        let mentions = |words: &[&str]| assembly.iter().any(|text| words.iter().any(|word| contains(text, word)));
        // Assembly can add lines of its own.
        let allows_placeholders = !metadata_substitutes.is_empty()
            && is_plain_elf(&header.triple)
            && part.definitions.len() < MAX_PLAIN_DEFINITIONS
            && !mentions(&[".loc ", ".loc\t", ".debug_", ".include"]);

        let partition = Partition {
            context: program.context,
            layout: &program.layout,
            header,
            globals,
            metadata_substitutes,
            functions,
            weight: part.weight,
            allows_placeholders,
        };
        PreparedPartition {
            prepared: generator.prepare(partition),
            inputs: self.inputs(part),
            is_self_contained: !mentions(&[".incbin", ".include"]),
            type_links: debug.links_of(number),
        }
    }

    /// A part as bitcode for a later link.
    pub fn store(&self, number: usize, debug: &DebugPlan) -> Vec<u8> {
        let program = self.program;
        let context = program.context;
        let part = &self.plan.parts[number];
        let (units, substitutes) = debug.view(program, number);
        let mut globals = self.globals(part, !units.is_empty());
        let mark = context.name(RESHAPED);
        for (id, global) in &mut globals[..part.definitions.len()] {
            if program.facts(*id).reshaped {
                let mark = Attribute::Text(mark, Name::EMPTY);
                global.attributes = context.with_attribute(global.attributes, Slot::Function, mark);
            }
        }
        let header = self.header(part, units);
        let globals = globals.iter().map(|(id, global)| (*id, global)).collect();
        let substitute = |id: MdId| substitutes.get(&id).copied().unwrap_or(id);
        write_view(context, &View { header: &header, globals, substitute: &substitute })
    }

    /// The part's definitions in their order, then its imports, then globals that the program does not have.
    fn globals(&self, part: &Part, has_debug_info: bool) -> Vec<(GlobalId, Global)> {
        let mut globals = Vec::with_capacity(part.definitions.len() + part.imports.len());
        let mut extra = Vec::new();
        for &id in &part.definitions {
            globals.push((id, self.definition(id, &mut extra)));
        }
        for &id in &part.imports {
            let mut import = self.import(part, id, has_debug_info);
            self.program.replace_proxies(id, &mut import);
            globals.push((id, import));
        }
        extra.extend(self.lists(part));
        let unused_ids = (self.program.len()..).map(GlobalId::new);
        globals.extend(unused_ids.zip(extra));
        globals
    }

    /// `None` unless the definition is a function.
    fn function_facts(&self, id: GlobalId, position: usize) -> Option<FunctionFacts> {
        let program = self.program;
        program[id].body()?;
        let digest = program.digest(id)?;
        let facts = program.facts(id);
        let calls = |wanted| digest.callees(program).any(|callee| program.facts(callee).intrinsic == Some(wanted));
        Some(FunctionFacts {
            position,
            length: digest.length,
            is_modified: facts.reshaped,
            heat: facts.heat,
            is_busy: is_busy(facts),
            is_opaque: program.transparent_body(id).is_none(),
            is_coroutine: calls(Intrinsic::Coroutine),
            has_deferred_constants: calls(Intrinsic::IsConstant) || calls(Intrinsic::ObjectSize),
        })
    }

    pub(super) fn inputs(&self, part: &Part) -> Vec<usize> {
        let sources = part.definitions.iter().map(|&id| self.program.source(id));
        let mut inputs: Vec<usize> = sources.chain([&self.program.sources[part.source]]).map(|it| it.input).collect();
        inputs.sort_unstable();
        inputs.dedup();
        inputs
    }

    fn definition(&self, id: GlobalId, extra: &mut Vec<Global>) -> Global {
        let mut global = self.program.whole(id);
        global.attachments.retain(|(kind, _)| ![Name::TYPE, Name::VCALL_VISIBILITY].contains(kind));
        // Linking makes new pairs of caller and callee that both have debug info.
        global.locate_calls();
        if self.program.facts(id).pinned {
            forbid_copies_of_labels(self.program.context, &mut global);
        }
        let name = self.names.of(id);
        if !self.names.is_shared(id) || !global.linkage.is_local() {
            return Global { name, ..global };
        }
        let promoted = |global| Global { name, linkage: Linkage::External, visibility: Visibility::Hidden, ..global };
        if !self.program.facts(id).pinned || name == global.name {
            return promoted(global);
        }
        // Assembly text needs the old name, so the new one is an alias.
        let alias = Global::new(name, global.value_type, GlobalKind::Alias(self.program.address(id)));
        extra.push(promoted(Global {
            address_space: global.address_space,
            thread_local: global.thread_local,
            dso_local: true,
            ..alias
        }));
        global
    }

    pub(super) fn import(&self, part: &Part, id: GlobalId, has_debug_info: bool) -> Global {
        let program = self.program;
        let context = self.program.context;
        let original = &self.program[id];
        let mut global = Global { name: self.names.of(id), ..original.clone() };
        if global.linkage.is_local() {
            global.visibility = Visibility::Hidden;
        }
        make_declaration(context, &mut global);
        if program.facts(id).is_direct_unless_pic {
            global.dso_local = program.module_flag(&program.sources[part.source], "PIC Level").is_none();
        }
        global.attachments.retain(|&(kind, _)| kind != Name::TYPE && (kind != Name::DBG || has_debug_info));
        let is_small =
            || program.layout.size(context, global.value_type).is_some_and(|size| size <= MAX_VISIBLE_CONSTANT);
        let visible = original.initializer().filter(|_| program.facts(id).immutable && is_small()).filter(|&value| {
            let mut is_plain = true;
            context.for_each_global_in(value, |_| is_plain = false);
            is_plain
        });
        if let (Some(_), Some(variable)) = (visible, global.variable_mut()) {
            variable.initializer = visible;
            global.linkage = Linkage::AvailableExternally;
        }
        if self.purpose == Purpose::Compile {
            aliases::describe(program, id, self.plan.is_aliased[id.index()], &mut global);
        }
        global
    }

    /// The arrays that name constructors, destructors, and globals that must be kept.
    pub(super) fn lists(&self, part: &Part) -> impl Iterator<Item = Global> {
        let program = self.program;
        let context = self.program.context;
        let structors = |list: &[(ConstId, ConstId)]| -> Vec<ConstId> {
            let entries = list.iter().filter(|_| part.has_structors).map(|&(priority, function)| {
                let members = [priority, function, ConstId::NULL];
                let fields = members.map(|member| context.constant(member).ty).into();
                context.intern_constant(
                    context.intern_type(Type::Struct { fields, packed: false, name: None }),
                    ConstKind::Aggregate(members.into()),
                )
            });
            entries.collect()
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
        lists.into_iter().filter_map(|(name, section, members)| {
            let ty = context.intern_type(Type::Array {
                length: members.len() as u64,
                element: context.constant(*members.first()?).ty,
            });
            let initializer = Some(context.intern_constant(ty, ConstKind::Aggregate(members.into())));
            let array = Global::new(
                context.name(name),
                ty,
                GlobalKind::Variable(Variable { initializer, ..Variable::default() }),
            );
            Some(Global { linkage: Linkage::Appending, section: context.name(section), ..array })
        })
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

    pub(super) fn header(&self, part: &Part, units: Vec<MdId>) -> Header {
        let context = self.program.context;
        let source = &self.program.sources[part.source].header;
        let flags = context.name("llvm.module.flags");
        let mut named_metadata = vec![(flags, self.module_flags(part)), (context.name("llvm.dbg.cu"), units)];
        // A name that comes twice has the nodes of both.
        let carried = part.introduces.iter().flat_map(|&source| &self.program.sources[source].header.named_metadata);
        named_metadata.extend(carried.filter(|(name, _)| !SETTLED_METADATA.contains(&context.text(*name))).cloned());
        let bindings = &self.program.sources[part.source].version_bindings;
        Header {
            source_filename: source.source_filename.clone(),
            triple: source.triple.clone(),
            data_layout: source.data_layout.clone(),
            asm: match part.has_module_asm {
                true if self.program.is_for_gpu() => {
                    self.program.sources.iter().flat_map(|it| it.header.asm.clone()).collect()
                }
                true => [&bindings[..], &source.asm].concat(),
                false => bindings.clone(),
            },
            named_metadata: named_metadata.into_iter().filter(|(_, nodes)| !nodes.is_empty()).collect(),
            attachment_kinds: Vec::new(),
        }
    }
}

pub(super) fn contains(text: &[u8], word: &str) -> bool {
    text.windows(word.len()).any(|window| window.eq_ignore_ascii_case(word.as_bytes()))
}

/// Whether the target's line tables are in 64-bit little-endian ELF, with no relocations for code that may shrink.
pub(super) fn is_plain_elf(triple: &str) -> bool {
    (triple.starts_with("x86_64-") || triple.starts_with("aarch64-"))
        && triple.contains("-linux")
        && !triple.ends_with("32")
}

fn generic_address(program: &Program<'_>, id: GlobalId) -> ConstId {
    use ingot_bitcode::ir::{CastOp, Expression};
    match program.address(id) {
        address if program[id].address_space == 0 => address,
        address => program.context.intern_constant(
            TypeId::PTR,
            ConstKind::Expression(Expression::Cast(CastOp::AddrSpaceCast), [address].into()),
        ),
    }
}

/// Keeps LLVM from unrolling or threading through inline assembly that defines a name.
fn forbid_copies_of_labels(context: &Context, function: &mut Global) {
    let Some(body) = function.body() else { return };
    let defines_name = |&id: &InstId| {
        let callee = body[id].op.call().and_then(|_| body.operands(id)[0].as_constant());
        matches!(callee.map(|callee| &context.constant(callee).kind),
            Some(ConstKind::InlineAsm(asm)) if !defined_by_inline_assembly(&asm.text).is_empty())
    };
    for id in body.inst_ids().filter(defines_name).collect::<Vec<_>>() {
        if let Some(call) = function.body_mut().and_then(|body| body[id].op.call_mut()) {
            call.attributes =
                context.with_attribute(call.attributes, Slot::Function, Attribute::Flag(Attr::NoDuplicate));
        }
    }
}
