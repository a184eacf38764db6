//! Compiles one function into its section, with its tables.

use crate::dwarf::DebugInfo;
use crate::elf::{self as writer, Place, SectionId};
use crate::lir::Function;
use crate::machine::{Assembled, Code, assemble};
use crate::traits::Traits;
use crate::translate::translate;
use crate::unit::Unit;
use crate::{Failure, opt};
use ingot_bitcode::ir::{Attr, Global, GlobalId, Name, Slot};
use ingot_codegen::{FunctionFacts, Heat, Obstacle};
use object::elf;

pub fn compile(
    unit: &mut Unit<'_>,
    debug_info: Option<&mut DebugInfo<'_>>,
    id: GlobalId,
    global: &Global,
    facts: &FunctionFacts,
) -> Result<(), Failure> {
    let traits = Traits::of(unit.context, unit.target, global.attributes, unit.settings)?;
    let symbol = unit.member(id)?.named;
    unit.owner = (unit.object[symbol].name.clone(), unit.group_of(global)?);
    unit.tables = None;

    let mut function = Function::default();
    let exceptions = translate_with_heat(unit, id, global, &traits, facts, &mut function)?;
    let prepared = opt::run(&mut function, unit, traits.plan);
    let has_unknown_callers = !global.linkage.is_local() || !facts.has_only_known_calls;
    let generated = (unit.target.generate)(unit, &mut function, prepared, &traits, has_unknown_callers);
    let generated = generated.map_err(|problem| Failure::Fault { function: unit.owner.0.clone(), problem })?;

    let section = add_section(unit, id, global, facts, function.is_small);
    let assembled = assemble(&generated.code, &unit.target.branches, &mut unit.object[section]);
    unit.object.define(symbol, section, 0, assembled.size.into(), elf::STT_FUNC);
    // A label that no jump reaches still needs an address.
    for label in global.body().into_iter().flat_map(|body| &body.blocks).filter_map(|block| block.label) {
        let label = unit.label(id, label);
        unit.object[label].place = Place::Section(section, 0);
    }
    define_labels(unit, &generated.code, &assembled, section);
    let personality = global.function().and_then(|function| function.personality);
    let personality = personality.and_then(|it| unit.context.as_global(it)).map(|it| unit.member(it)).transpose()?;
    let table = exceptions.write(unit, &assembled);
    let handler = personality.zip(table).map(|(personality, table)| (personality.named, table));
    if traits.has_unwind_table || handler.is_some() {
        writer::add_frame(unit, section, &generated.code, &assembled, handler, false);
    } else if debug_info.is_some() {
        writer::add_frame(unit, section, &generated.code, &assembled, None, true);
    }
    if let Some(debug_info) = debug_info {
        debug_info.add_function(unit, global, section, &function, &generated, &assembled)?;
    }
    Ok(())
}

fn translate_with_heat(
    unit: &mut Unit<'_>,
    id: GlobalId,
    global: &Global,
    traits: &Traits,
    facts: &FunctionFacts,
    function: &mut Function,
) -> Result<writer::ExceptionTable, Obstacle> {
    // What is called seldom may still run long.
    let has_loop = || global.body().is_some_and(|body| ingot_bitcode::ir::Cfg::new(body).has_cycle());
    function.is_small = traits.is_small
        || match facts.heat {
            Heat::Failing => true,
            Heat::Cold if global.attachment(Name::PROF).is_some() => true,
            Heat::Cold | Heat::Once => !has_loop(),
            Heat::Normal | Heat::Hot => false,
        };
    translate(unit, id, global, traits.features, function)
}

fn add_section(unit: &mut Unit<'_>, id: GlobalId, global: &Global, facts: &FunctionFacts, is_small: bool) -> SectionId {
    let context = unit.context;
    let attributes = context.attributes(global.attributes, Slot::Function);
    let stated = global.attachment(Name::SECTION_PREFIX).and_then(|node| context.tuple_operands(node).nth(1));
    let prefix: &[u8] = match stated.and_then(|prefix| context.metadata_text(prefix)) {
        Some(prefix) => prefix,
        None if facts.heat == Heat::Hot || attributes.has(Attr::Hot) => b"hot",
        None if facts.heat <= Heat::Cold && is_small || attributes.has(Attr::Cold) => b"unlikely",
        None => b"",
    };
    let (name, group) = &unit.owner;
    let name = match context.text(global.section) {
        [] if prefix.is_empty() => [b".text.", &name[..]].concat(),
        [] => [b".text.", prefix, b".", name].concat(),
        explicit => explicit.to_vec(),
    };
    let retain = if unit.retained.contains(&id) { elf::SHF_GNU_RETAIN } else { 0 };
    let section =
        unit.object.add_section(name, elf::SHT_PROGBITS, elf::SHF_ALLOC | elf::SHF_EXECINSTR | retain, *group);
    let (least, fast) = unit.target.function_align;
    let preferred = global.function().and_then(|function| function.preferred_align.bytes()).unwrap_or(fast);
    unit.object[section].align = global.align.bytes().unwrap_or(1).max(if is_small { 1 } else { preferred }).max(least);
    section
}

fn define_labels(unit: &mut Unit<'_>, code: &Code, assembled: &Assembled, section: SectionId) {
    for &(label, block) in &code.labels {
        unit.object[label].place = Place::Section(section, assembled.offsets[block.index()].into());
    }
    let start = unit.object[section].symbol;
    for (table, targets) in &code.tables {
        let targets: Vec<_> = targets.iter().map(|block| (start, assembled.offsets[block.index()].into())).collect();
        unit.define_relative_table(*table, &targets);
    }
}
