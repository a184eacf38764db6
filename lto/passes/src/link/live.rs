//! Decodes what the roots can reach, wave by wave, and gives each global the linkage that it has after this link.

use super::symbols::Entry;
use super::{Linker, Outcome, all};
use crate::analysis::for_each_reference_outside_body;
use crate::intrinsics::Intrinsic;
use crate::program::{Facts, Program};
use crate::recall::Revision;
use ingot_bitcode::ir::{
    AttrsId, Comdat, ComdatKind, ConstKind, Context, Function, Global, GlobalId, GlobalKind, Linkage, Name,
    UnnamedAddr, Variable, Visibility,
};
use ingot_bitcode::{Error, verify};
use rayon::prelude::*;
use rustc_hash::FxHashMap;

pub struct Loaded {
    pub revision: Revision,
    place: (u32, u32),
    references: Vec<GlobalId>,
    /// `None` if it has no inline assembly.
    named_in_assembly: Option<Vec<GlobalId>>,
}

/// The members of some comdats, by unit and index.
type Groups = FxHashMap<(u32, u32), Vec<GlobalId>>;

impl Linker<'_, '_> {
    pub(super) fn load_live(&self, program: &mut Program<'_>, roots: Vec<GlobalId>) -> Outcome<()> {
        let groups = self.section_groups();
        let mut decoded = FxHashMap::default();
        self.load_reachable(program, roots, &groups, &mut decoded)?;
        let definers = self.find_unused_definers(program, &mut decoded)?;
        self.load_reachable(program, definers, &groups, &mut decoded)?;
        let Program { context, module, facts, .. } = program;
        let loaded = module.globals.par_iter_mut().zip(facts).zip(&self.symbols.entries);
        loaded.filter(|((_, facts), entry)| facts.live && entry.record.is_some()).for_each(
            |((global, facts), entry)| {
                settle_linkage(context, global, facts, entry);
            },
        );
        self.gather_function_types(program)?;
        let live: Vec<GlobalId> = program.live().collect();
        all(live.par_iter().map(|&id| self.check_block_addresses(program, id))).map(drop)
    }

    /// `decoded` holds globals that must not be decoded a second time.
    fn load_reachable(
        &self,
        program: &mut Program<'_>,
        mut wanted: Vec<GlobalId>,
        groups: &Groups,
        decoded: &mut FxHashMap<GlobalId, Loaded>,
    ) -> Outcome<()> {
        while !wanted.is_empty() {
            wanted.retain(|&id| !std::mem::replace(&mut program.facts_mut(id).live, true));
            let wave = std::mem::take(&mut wanted);
            let ready: Vec<Option<Loaded>> = wave.iter().map(|id| decoded.remove(id)).collect();
            let loaded = all(wave.par_iter().zip(ready).map(|(&id, ready)| match ready {
                Some(loaded) => Ok(loaded),
                None => self.load_one(program, id),
            }))?;
            for (id, Loaded { mut revision, place, references, named_in_assembly }) in wave.into_iter().zip(loaded) {
                let global = &mut revision.global;
                let has_module_asm = !self.units[place.0 as usize].assembly.code.is_empty();
                let may_be_defined_there = |&used: &GlobalId| program.facts(used).pinned && !self.entry(used).defined;
                let mut pinned =
                    has_module_asm && (named_in_assembly.is_some() || references.iter().any(may_be_defined_there));
                for &named in named_in_assembly.iter().flatten() {
                    pinned |= self.tie_to_assembly(program, place.0, named, false);
                }
                let group = global.comdat.and_then(|_| groups.get(&(place.0, self.comdat_index(place)?)));
                // The linker has chosen among copies already; a group now only holds sections together.
                global.comdat =
                    global.comdat.filter(|_| group.is_some()).map(|c| Comdat { kind: ComdatKind::NoDeduplicate, ..c });
                wanted.extend(
                    references.iter().chain(named_in_assembly.iter().flatten()).chain(group.into_iter().flatten()),
                );
                let facts = program.facts_mut(id);
                facts.origin = place;
                facts.pinned |= pinned;
                program.install(id, revision);
            }
        }
        Ok(())
    }

    fn check_block_addresses(&self, program: &Program<'_>, id: GlobalId) -> Outcome<()> {
        let exists = |(function, label): (Option<GlobalId>, u32)| {
            function.and_then(|id| program.digest(id)).is_some_and(|digest| digest.labels.binary_search(&label).is_ok())
        };
        if program.block_addresses(id).into_iter().all(exists) {
            return Ok(());
        }
        let problem = "a constant names a block that does not exist".into();
        let fault = verify::Fault { global: self.context.text(program[id].name).into(), problem, instruction: None };
        Err(self.invalid(program.facts(id).origin.0, &fault))
    }

    /// Checks of indirect calls accept a function under the types that any checked module gives it, and the record
    /// that was loaded may be another module's, or keep them with a body that was left out.
    fn gather_function_types(&self, program: &mut Program<'_>) -> Outcome<()> {
        for (unit, ids) in (0..).zip(&self.symbols.ids) {
            if program.module_flag(&program.sources[unit as usize], "CFI Canonical Jump Tables").is_none() {
                continue;
            }
            for (index, &id) in (0..).zip(ids) {
                if program[id].function().is_some() && program[id].attachment(Name::TYPE).is_none() {
                    let mention = self.decode((unit, index), true)?;
                    program[id].attachments.extend(mention.attachments.iter().filter(|(kind, _)| *kind == Name::TYPE));
                }
            }
        }
        Ok(())
    }

    pub(super) fn invalid(&self, unit: u32, fault: &verify::Fault) -> Vec<super::Failure> {
        self.failure(unit, Error::Malformed(fault.to_string().into()))
    }

    fn comdat_index(&self, (unit, index): (u32, u32)) -> Option<u32> {
        self.units[unit as usize].outline.globals[index as usize].comdat
    }

    /// The members of each comdat that has one in a named section. Such a member may be found through its section
    /// alone, as profile and sanitizer records are, so the group lives and dies as a whole.
    fn section_groups(&self) -> Groups {
        let mut groups: FxHashMap<_, Vec<_>> = FxHashMap::default();
        for ((number, unit), ids) in (0..).zip(self.units).zip(&self.symbols.ids) {
            let records = || unit.outline.globals.iter().zip(ids);
            for (record, _) in
                records().filter(|(record, _)| unit.outline.section(record).is_some_and(|s| !s.starts_with(b".text")))
            {
                groups.extend(record.comdat.map(|comdat| ((number, comdat), Vec::new())));
            }
            for (record, &id) in records() {
                record
                    .comdat
                    .and_then(|comdat| groups.get_mut(&(number, comdat)))
                    .into_iter()
                    .for_each(|group| group.push(id));
            }
        }
        groups
    }

    pub(super) fn load_one(&self, program: &Program<'_>, id: GlobalId) -> Outcome<Loaded> {
        let context = program.context;
        let entry = self.entry(id);
        let place @ (unit, _) = entry.record.expect("only globals that a module mentions are referred to");
        let mut revision = match entry.stands_for {
            Some(function) => self.local_alias(function, &self.read_global(place)?).into(),
            None => self.load_record(place, entry.defined)?,
        };
        let has_assembly = revision.digest().is_some_and(|digest| digest.assembly.is_some());
        let global = &mut revision.global;
        if !entry.defined {
            self.declare(program, entry, global)?;
        }
        if entry.is_private_copy {
            global.linkage = Linkage::Internal;
            global.comdat = None;
            // Assembly may pin it, and a pinned global keeps its name even beside the one that overrides it.
            if has_assembly {
                global.name = context.name([context.text(global.name), b".overridden"].concat());
            }
        }
        if let Some(own) = entry.own_target {
            for target in global.constants_mut() {
                *target = context.intern_constant(context.constant(*target).ty, ConstKind::Global(own));
            }
        }
        if let GlobalKind::Alias(target) = global.kind
            && context.as_global(target).is_none()
        {
            let mut is_own = true;
            context.for_each_global_in(target, |id| {
                is_own &= self.entry(id).defined && self.entry(id).record.is_some_and(|(home, _)| home == unit);
            });
            if !is_own {
                let what = "an alias into the middle of a definition that another file overrides";
                return Err(self.failure(unit, Error::Unsupported(what.into())));
            }
        }
        if global.linkage == Linkage::Common {
            for &other in &entry.commons {
                let other = self.read_global(other)?;
                let align = global.align.max(other.align);
                if program.layout.size(context, other.value_type) > program.layout.size(context, global.value_type) {
                    global.value_type = other.value_type;
                    global.kind = other.kind;
                }
                global.align = align;
            }
        }
        let mut references = Vec::from_iter(entry.local_alias);
        for_each_reference_outside_body(context, global, |used| references.push(used));
        references.extend(revision.digest().iter().flat_map(|digest| digest.references()));
        references.sort_unstable();
        references.dedup();
        let assembly = revision.digest().and_then(|digest| digest.assembly.as_ref());
        let named_in_assembly = assembly.map(|text| self.named_in_assembly(unit, text));
        Ok(Loaded { revision, place, references, named_in_assembly })
    }
}

/// Strips a global down to what a user in another object may know of it.
pub fn make_declaration(context: &Context, global: &mut Global) {
    global.kind = match &global.kind {
        GlobalKind::Function(function) => {
            GlobalKind::Function(Function { convention: function.convention, ..Function::default() })
        }
        GlobalKind::Variable(variable) => GlobalKind::Variable(Variable { initializer: None, ..variable.clone() }),
        _ => {
            global.attributes = AttrsId::NONE;
            match context.signature(global.value_type) {
                Some(_) => GlobalKind::Function(Function::default()),
                None => GlobalKind::Variable(Variable::default()),
            }
        }
    };
    // A declaration may describe itself for call-site debug info, but never with a definition's distinct node.
    let is_function = global.function().is_some();
    global.attachments.retain(|&(kind, node)| match kind {
        Name::DBG => is_function && context.node(node).is_some_and(|node| !node.distinct),
        _ => ![Name::PROF, Name::ASSOCIATED, Name::VCALL_VISIBILITY, Name::SECTION_PREFIX].contains(&kind),
    });
    global.comdat = None;
    if global.linkage != Linkage::ExternalWeak {
        global.linkage = Linkage::External;
    }
}

fn settle_linkage(context: &Context, global: &mut Global, facts: &mut Facts, entry: &Entry) {
    let resolution = entry.resolution;
    facts.was_local = global.linkage.is_local();
    facts.was_odr = global.linkage.is_odr();
    facts.intrinsic = global.function().and_then(|_| Intrinsic::named(context.text(global.name)));
    global.unnamed_addr = entry.unnamed_addr.unwrap_or(UnnamedAddr::None);
    global.visibility = entry.visibility;
    if entry.defined {
        global.dso_local &= !resolution.redefined;
    }
    global.dso_local |= resolution.final_definition && !resolution.redefined;
    if !entry.defined {
        global.linkage = if entry.strongly_referenced { Linkage::External } else { Linkage::ExternalWeak };
    } else if !facts.was_local && !entry.is_needed_outside() && facts.used.is_none() {
        global.linkage = Linkage::Internal;
    } else {
        global.linkage = match global.linkage {
            _ if resolution.redefined => Linkage::Weak,
            // These may be dropped when unused, but the user is in another object.
            Linkage::LinkOnce => Linkage::Weak,
            Linkage::LinkOnceOdr => Linkage::WeakOdr,
            other => other,
        };
    }
    if global.linkage.is_local() {
        global.visibility = Visibility::Default;
        global.dll_storage = 0;
        if global.unnamed_addr == UnnamedAddr::Local {
            global.unnamed_addr = UnnamedAddr::Global;
        }
    }
    global.dso_local |= global.linkage.is_local()
        || global.visibility != Visibility::Default && global.linkage != Linkage::ExternalWeak;
    facts.exact = entry.defined
        && !entry.is_rebound
        && global.linkage != Linkage::Common
        && (global.linkage.is_local() || resolution.final_definition && !resolution.redefined);
    facts.immutable = global.variable().is_some_and(|variable| {
        variable.constant
            && !variable.externally_initialized
            && (facts.exact || entry.defined && global.linkage.is_odr())
    });
}
