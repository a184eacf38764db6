//! Which globals of different modules are one, and whose definition that one takes.

use super::part::{Part, unreadable};
use ingot_bitcode::ir::{
    ComdatKind, ConstKind, Context, DataLayout, Global, GlobalId, Linkage, Name, Type, UnnamedAddr, Visibility,
};
use ingot_bitcode::read::File;
use ingot_diagnostics::{Diagnostic, Error, Result, demangle};
use rustc_hash::{FxHashMap, FxHashSet};

/// A global as one module has it.
type Mention<'a> = (&'a Part, &'a Global);

/// For each module, the id of each of its globals. Those that share a name share an id, unless they are local.
pub fn assign_ids(modules: &[(String, Vec<u8>)]) -> Result<Vec<Vec<GlobalId>>> {
    let mut by_name = FxHashMap::default();
    let mut count = 0;
    let mut all = Vec::new();
    for (name, bytes) in modules {
        let file = File::read(bytes).map_err(|error| unreadable(name, &error))?;
        let ids = file.modules[0].globals.iter().map(|record| {
            let next = GlobalId::new(count);
            let is_shared = !record.linkage.is_local() && !record.name.is_empty();
            let id = if is_shared { *by_name.entry(record.name).or_insert(next) } else { next };
            count += usize::from(id == next);
            id
        });
        all.push(ids.collect());
    }
    Ok(all)
}

pub fn resolve(context: &Context, parts: &[Part], ids: &[Vec<GlobalId>]) -> Result<Vec<Global>> {
    let count = ids.iter().flatten().map(|id| id.index() + 1).max().unwrap_or(0);
    let mut mentions: Vec<Vec<Mention<'_>>> = vec![Vec::new(); count];
    let mut comdat_owners = FxHashMap::default();
    for (part, ids) in parts.iter().zip(ids) {
        for (global, id) in part.module.globals.iter().zip(ids) {
            mentions[id.index()].push((part, global));
            if let Some(comdat) = global.comdat {
                comdat_owners.entry(comdat.name).or_insert(part);
            }
        }
    }
    let layout = DataLayout::parse(parts.first().map_or("", |part| &part.module.header.data_layout));
    let is_discarded = |&(part, global): &Mention<'_>| {
        global
            .comdat
            .is_some_and(|it| it.kind != ComdatKind::NoDeduplicate && !std::ptr::eq(comdat_owners[&it.name], part))
    };
    let mut globals = Error::gather(mentions.iter().map(|all| unite(context, &layout, all, &is_discarded)))?;
    rename_locals(context, &mut globals);
    Ok(globals)
}

fn unite(
    context: &Context,
    layout: &DataLayout,
    all: &[Mention<'_>],
    is_discarded: &dyn Fn(&Mention<'_>) -> bool,
) -> Result<Global> {
    const STRONG: u8 = 5;
    let strength = |mention @ (_, global): &Mention<'_>| match global.linkage {
        _ if !global.is_definition() => (0, u64::from(global.linkage != Linkage::ExternalWeak)),
        Linkage::AvailableExternally => (1, 0),
        _ if is_discarded(mention) => (1, 1),
        Linkage::LinkOnce | Linkage::LinkOnceOdr => (2, 0),
        Linkage::Weak | Linkage::WeakOdr => (3, 0),
        Linkage::Common => (4, layout.size(context, global.value_type).unwrap_or(0)),
        _ => (STRONG, 0),
    };
    let winner = all.iter().rev().max_by_key(|mention| strength(mention)).unwrap_or(&all[0]);
    let mut global = winner.1.clone();
    let conflict = |headline: &str, among: &mut dyn Iterator<Item = &Mention<'_>>| Diagnostic {
        places: among.map(|(part, _)| format!("in {}", part.name)).collect(),
        ..Diagnostic::new(format!("{headline}: {}", demangle(context.text(winner.1.name))))
    };
    if all.iter().any(|(_, other)| other.address_space != global.address_space) {
        return Err(conflict("a symbol is in different address spaces", &mut all.iter()).into());
    }
    if global.linkage == Linkage::Appending {
        return append(context, global, all)
            .ok_or_else(|| conflict("lists of different types", &mut all.iter()).into());
    }
    let mut strong = all.iter().filter(|mention| strength(mention).0 == STRONG);
    if strong.clone().count() > 1 {
        let remedy = "keep one definition, or make the others static, inline or weak";
        return Err(conflict("duplicate symbol", &mut strong).remedy(remedy).into());
    }
    if is_discarded(winner) {
        global.comdat = None;
    }
    for (_, other) in all {
        if global.visibility != Visibility::Hidden && other.visibility != Visibility::Default {
            global.visibility = other.visibility;
            global.dso_local = global.linkage != Linkage::ExternalWeak;
        }
        if global.unnamed_addr == UnnamedAddr::Global || other.unnamed_addr == UnnamedAddr::None {
            global.unnamed_addr = other.unnamed_addr;
        }
        if (global.linkage, other.linkage) == (Linkage::Common, Linkage::Common) {
            global.align = global.align.max(other.align);
        }
    }
    Ok(global)
}

/// Joins the lists of constructors and the like.
fn append(context: &Context, mut list: Global, all: &[Mention<'_>]) -> Option<Global> {
    let element = context.ty(list.value_type).member(0)?;
    let mut members = Vec::new();
    for (_, part) in all {
        let ty = context.ty(part.value_type);
        if ty.member(0) != Some(element) {
            return None;
        }
        match &context.constant(part.initializer()?).kind {
            ConstKind::Aggregate(own) => members.extend(own),
            ConstKind::Zero => members.extend((0..ty.member_count()).map(|_| context.zero(element))),
            _ => return None,
        }
    }
    list.value_type = context.intern_type(Type::Array { length: members.len() as u64, element });
    let kind = if members.is_empty() { ConstKind::Zero } else { ConstKind::Aggregate(members.into()) };
    list.variable_mut()?.initializer = Some(context.intern_constant(list.value_type, kind));
    Some(list)
}

/// A local whose name another global has gets a number after it.
fn rename_locals(context: &Context, globals: &mut [Global]) {
    let mut taken: FxHashSet<Name> = globals.iter().filter(|it| !it.linkage.is_local()).map(|it| it.name).collect();
    let mut number = 0;
    for global in globals.iter_mut().filter(|global| global.linkage.is_local() && global.name != Name::EMPTY) {
        let stem = context.text(global.name);
        while !taken.insert(global.name) {
            number += 1;
            global.name = context.name([stem, format!(".{number}").as_bytes()].concat());
        }
    }
}
