//! Strips a stored module, and gives one its names back.

use super::aliases::Aliases;
use super::metadata;
use crate::moving::is_cpu_detector;
use ingot_bitcode::ir::{ComdatKind, ConstKind, Context, Global, GlobalId, Header, Module, Name, Visibility};
use ingot_bitcode::read::{File, ModuleReader, Options};
use ingot_bitcode::symtab::assembly_identifiers;
use ingot_bitcode::verify::{verify_global, verify_references};
use ingot_bitcode::write::write_module;
use rayon::prelude::*;
use rustc_hash::{FxHashMap, FxHashSet};

pub struct StrippedModule {
    module: Module,
    pub had_debug_info: bool,
    /// A command line or some assembly is gone.
    lost_text: bool,
    /// The names that mean something: to assembly text, to LLVM or to retargeting.
    pub fixed_names: FxHashSet<Name>,
}

impl StrippedModule {
    /// `None` if Ingot cannot model it.
    pub fn read(context: &Context, bytes: &[u8]) -> Option<Self> {
        let mut module = read_without_debug_info(context, bytes)?;
        let flags = module.header.named(context.name("llvm.module.flags"));
        let mut keys = flags.iter().filter_map(|&flag| context.metadata_text(context.tuple_operands(flag).nth(1)?));
        let had_debug_info = keys.any(|key| key == b"Debug Info Version");
        let command_line = context.name("llvm.commandline");
        let had_command_line = !module.header.named(command_line).is_empty();
        module.header.named_metadata.retain(|(name, _)| *name != command_line);
        metadata::hide_names(context, &mut module);
        let mut fixed_names = fixed_names(context, &module);
        let lost_text = drop_unused_old_names(context, &mut module.header, &fixed_names) || had_command_line;
        fixed_names.extend(assembly_identifiers(&module.header.asm).map(|word| context.name(word)));
        Some(Self { fixed_names, module, had_debug_info, lost_text })
    }

    pub fn lost_only_names(&self) -> bool {
        !self.had_debug_info && !self.lost_text
    }

    pub fn global_names<'c>(&self, context: &'c Context) -> Vec<&'c [u8]> {
        let globals = self.module.globals.iter().filter(|global| !global.linkage.is_local());
        globals.map(|global| symbol_name(context, global.name)).collect()
    }

    pub fn hidden_definitions<'c>(&self, context: &'c Context) -> Vec<&'c [u8]> {
        let is_hidden = |global: &&Global| global.visibility == Visibility::Hidden && global.is_definition();
        self.module.globals.iter().filter(is_hidden).map(|global| symbol_name(context, global.name)).collect()
    }

    /// Gives aliases to its locals, to the globals in `private`, and to its source file.
    pub fn hide_names(&mut self, context: &Context, private: &FxHashSet<&[u8]>, aliases: &mut Aliases) {
        let mut kept = FxHashSet::default();
        for global in &mut self.module.globals {
            let symbol = symbol_name(context, global.name);
            let is_literal = symbol.is_empty() || symbol.starts_with(b".str.");
            let is_hidden = if global.linkage.is_local() {
                !is_literal && !self.fixed_names.contains(&context.name(symbol))
            } else {
                private.contains(symbol)
            };
            if is_hidden {
                global.name = context.name(aliases.of(symbol));
            } else {
                kept.insert(global.name);
            }
        }
        // The name of such a group only holds its members together.
        for comdat in self.module.globals.iter_mut().filter_map(|global| global.comdat.as_mut()) {
            if comdat.kind == ComdatKind::NoDeduplicate && !kept.contains(&comdat.name) {
                comdat.name = context.name(aliases.of(symbol_name(context, comdat.name)));
            }
        }
        let header = &mut self.module.header;
        header.source_filename = aliases.of(&header.source_filename).to_vec();
    }

    pub fn write(&self, context: &Context) -> Vec<u8> {
        write_module(context, &self.module)
    }
}

/// Undoes [`StrippedModule::hide_names`]. `names` has the name for each alias.
pub fn restore_names(context: &Context, bytes: &[u8], names: &FxHashMap<&[u8], &[u8]>) -> Option<Vec<u8>> {
    let mut module = read_without_debug_info(context, bytes)?;
    let restore = |alias: Name| names.get(context.text(alias)).map_or(alias, |name| context.name(name));
    for global in &mut module.globals {
        global.name = restore(global.name);
        if let Some(comdat) = &mut global.comdat {
            comdat.name = restore(comdat.name);
        }
    }
    module.header.source_filename = names.get(&module.header.source_filename[..])?.to_vec();
    Some(write_module(context, &module))
}

/// The result is verified, as the writer requires.
fn read_without_debug_info(context: &Context, bytes: &[u8]) -> Option<Module> {
    let file = File::read(bytes).ok()?;
    let [outline] = &file.modules[..] else { return None };
    let ids: Vec<GlobalId> = (0..outline.globals.len()).map(GlobalId::new).collect();
    let reader = ModuleReader::open(context, outline, &ids, Options { discard_names: true, strip_debug: true }).ok()?;
    let globals = (0..ids.len()).into_par_iter().map(|index| {
        let mut global = reader.global(index).ok()?;
        reader.load_body(index, &mut global).ok()?;
        verify_global(context, &global).ok()?;
        Some(global)
    });
    let module = Module { header: reader.header().clone(), globals: globals.collect::<Option<_>>()? };
    module.globals.par_iter().all(|global| verify_references(context, &module, global).is_ok()).then_some(module)
}

/// A leading `\1` only turns off the prefix that ELF does not have.
fn symbol_name(context: &Context, name: Name) -> &[u8] {
    let text = context.text(name);
    text.strip_prefix(b"\x01").unwrap_or(text)
}

/// When clang renames a local, it adds a line that defines the old name, in case assembly uses that.
fn old_name(line: &[u8]) -> Option<&[u8]> {
    assembly_identifiers(line.trim_ascii_start().strip_prefix(b".lto_set_conditional ")?).next()
}

fn lines(text: &[u8]) -> impl Iterator<Item = &[u8]> {
    text.split_inclusive(|&byte| byte == b'\n')
}

/// Returns whether there were any.
fn drop_unused_old_names(context: &Context, header: &mut Header, used: &FxHashSet<Name>) -> bool {
    let is_needed = |line: &&[u8]| old_name(line).is_none_or(|name| used.contains(&context.name(name)));
    let mut kept = Header::default();
    for (text, target) in header.asm_fragments() {
        for line in lines(text).filter(is_needed) {
            kept.append_asm(line, target);
        }
    }
    let has_changed = kept.asm.len() != header.asm.len();
    header.asm = kept.asm;
    header.asm_targets = kept.asm_targets;
    has_changed
}

/// Leaves out the lines that only define an [`old_name`].
fn fixed_names(context: &Context, module: &Module) -> FxHashSet<Name> {
    let assembly = lines(&module.header.asm).filter(|line| old_name(line).is_none());
    let mut names: FxHashSet<Name> = assembly.flat_map(assembly_identifiers).map(|word| context.name(word)).collect();
    for global in &module.globals {
        if is_cpu_detector(context.text(global.name)) {
            names.insert(global.name);
        }
        // LLVM knows the rules of a personality function by its name.
        if let Some(personality) = global.function().and_then(|function| context.as_global(function.personality?)) {
            names.insert(module[personality].name);
        }
        let Some(body) = global.body() else { continue };
        for call in body.inst_ids().filter(|&id| body[id].op.call().is_some()) {
            if let Some(callee) = body.operands(call)[0].as_constant()
                && let ConstKind::InlineAsm(assembly) = &context.constant(callee).kind
            {
                names.extend(assembly_identifiers(&assembly.text).map(|word| context.name(word)));
            }
        }
    }
    names
}
