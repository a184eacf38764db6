//! Decodes what the roots can reach, wave by wave.
//!
//! Liveness and decoding are one breadth-first search. A wave is decoded on all cores; then one thread puts it into the
//! program, in order, and collects what it refers to for the next wave. So a dead body is never read, and the result
//! does not depend on threads. At the end, all that a live global refers to is live, and has its final linkage.

use super::linkage::settle_linkage;
use super::linker::Linker;
use super::unit::{Outcome, all};
use crate::analysis::for_each_reference_outside_body;
use crate::engine::{BodyVersion, FunctionSummary, LazyGlobal, Origin, Program};
use ingot_bitcode::ir::{Comdat, ComdatKind, ConstKind, GlobalId, GlobalKind, Linkage, Name};
use ingot_bitcode::{Error, verify};
use rayon::prelude::*;
use rustc_hash::FxHashMap;

pub struct Loaded {
    global: LazyGlobal,
    place: Origin,
    references: Vec<GlobalId>,
    /// `None` if it has no inline assembly.
    named_in_assembly: Option<Vec<GlobalId>>,
}

impl Loaded {
    pub fn summary(&self) -> Option<&FunctionSummary> {
        summary_of(&self.global)
    }
}

fn summary_of(global: &LazyGlobal) -> Option<&FunctionSummary> {
    Some(&global.function()?.body.as_ref()?.summary)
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
        program.edit_live(|id, interface, facts| {
            if self.entry(id).record.is_some() {
                settle_linkage(self.context, interface, facts, self.entry(id));
            }
        });
        self.gather_function_types(program)?;
        let live: Vec<GlobalId> = program.live().collect();
        all(live.par_iter().map(|&id| self.check_block_addresses(program, id)))?;
        Ok(())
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
            let mut wave = Vec::new();
            for id in wanted.drain(..) {
                if !program.facts(id).live {
                    program.facts_mut(id).live = true;
                    wave.push(id);
                }
            }
            let ready: Vec<Option<Loaded>> = wave.iter().map(|id| decoded.remove(id)).collect();
            let loaded = all(wave.par_iter().zip(ready).map(|(&id, ready)| match ready {
                Some(loaded) => Ok(loaded),
                None => self.load_one(program, id),
            }))?;
            for (id, loaded) in wave.into_iter().zip(loaded) {
                self.install(program, id, loaded, groups, &mut wanted);
            }
        }
        Ok(())
    }

    /// Puts a global into the program, and adds what it keeps alive to `wanted`.
    fn install(
        &self,
        program: &mut Program<'_>,
        id: GlobalId,
        loaded: Loaded,
        groups: &Groups,
        wanted: &mut Vec<GlobalId>,
    ) {
        let Loaded { mut global, place, references, named_in_assembly } = loaded;
        let (unit, _) = place;
        let has_module_asm = !self.units[unit as usize].assembly.code.is_empty();
        let may_be_defined_there = |&used: &GlobalId| program.facts(used).pinned && !self.entry(used).defined;
        let mut pinned = has_module_asm && (named_in_assembly.is_some() || references.iter().any(may_be_defined_there));
        wanted.extend(references);
        for named in named_in_assembly.unwrap_or_default() {
            pinned |= self.tie_to_assembly(program, unit, named, false);
            wanted.push(named);
        }
        // The linker has chosen among copies already; a group now only holds sections together.
        if let Some(comdat) = global.comdat.take()
            && let Some(index) = self.record(place).comdat
            && let Some(group) = groups.get(&(unit, index))
        {
            global.comdat = Some(Comdat { kind: ComdatKind::NoDeduplicate, ..comdat });
            wanted.extend(group);
        }
        program.set_origin(id, place);
        program.facts_mut(id).pinned |= pinned;
        program.replace_lazily(id, global);
    }

    fn check_block_addresses(&self, program: &Program<'_>, id: GlobalId) -> Outcome<()> {
        let exists = |(function, label): (Option<GlobalId>, u32)| {
            let summary = function.and_then(|id| program.summary(id));
            summary.is_some_and(|summary| summary.labels.binary_search(&label).is_ok())
        };
        if program.block_addresses(id).into_iter().all(exists) {
            return Ok(());
        }
        let problem = "a constant names a block that does not exist".into();
        let fault = verify::Fault { global: program.name(id).into(), problem, instruction: None };
        Err(self.invalid(program.origin(id).0, &fault))
    }

    /// Checks of indirect calls accept a function under the types that any checked module gives it, and the record
    /// that was loaded may be another module's, or keep them with a body that was left out.
    fn gather_function_types(&self, program: &mut Program<'_>) -> Outcome<()> {
        for (unit, ids) in (0..).zip(&self.symbols.ids) {
            if program.module_flag(&program.sources[unit as usize], "CFI Canonical Jump Tables").is_none() {
                continue;
            }
            for (index, &id) in (0..).zip(ids) {
                if program.interface(id).function().is_some() && program.interface(id).attachment(Name::TYPE).is_none()
                {
                    let mention = self.decode((unit, index), true)?;
                    let types = mention.attachments.iter().filter(|(kind, _)| *kind == Name::TYPE);
                    program.interface_mut(id).attachments.extend(types);
                }
            }
        }
        Ok(())
    }

    /// The members of each comdat that has one in a named section. Such a member may be found through its section
    /// alone, as profile and sanitizer records are, so the group lives and dies as a whole.
    fn section_groups(&self) -> Groups {
        let mut groups: FxHashMap<_, Vec<_>> = FxHashMap::default();
        for ((number, unit), ids) in (0..).zip(self.units).zip(&self.symbols.ids) {
            for record in &unit.outline.globals {
                if let Some(comdat) = record.comdat
                    && unit.outline.section(record).is_some_and(|section| !section.starts_with(b".text"))
                {
                    groups.insert((number, comdat), Vec::new());
                }
            }
            for (record, &id) in unit.outline.globals.iter().zip(ids) {
                if let Some(comdat) = record.comdat
                    && let Some(group) = groups.get_mut(&(number, comdat))
                {
                    group.push(id);
                }
            }
        }
        groups
    }

    pub(super) fn load_one(&self, program: &Program<'_>, id: GlobalId) -> Outcome<Loaded> {
        let context = program.context;
        let entry = self.entry(id);
        let place @ (unit, _) = entry.record.expect("only globals that a module mentions are referred to");
        let mut global = match entry.alias_of {
            Some(function) => BodyVersion::wrap(context, self.local_alias(function, &self.read_global(place)?), None),
            None => self.load_record(place, entry.defined)?,
        };
        let has_assembly = summary_of(&global).is_some_and(|summary| summary.assembly.is_some());
        if !entry.defined {
            self.declare(program, entry, &mut global)?;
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
        self.check_alias(unit, &global)?;
        if global.linkage == Linkage::Common {
            self.merge_commons(program, &entry.commons, &mut global)?;
        }
        let mut references = Vec::from_iter(entry.local_alias);
        for_each_reference_outside_body(context, &global, |used| references.push(used));
        references.extend(summary_of(&global).iter().flat_map(|summary| summary.references()));
        references.sort_unstable();
        references.dedup();
        let assembly = summary_of(&global).and_then(|summary| summary.assembly.as_ref());
        let named_in_assembly = assembly.map(|text| self.named_in_assembly(unit, text));
        Ok(Loaded { global, place, references, named_in_assembly })
    }

    fn check_alias(&self, unit: u32, global: &LazyGlobal) -> Outcome<()> {
        let GlobalKind::Alias(target) = global.kind else { return Ok(()) };
        if self.context.as_global(target).is_some() {
            return Ok(());
        }
        let mut is_own = true;
        self.context.for_each_global_in(target, |id| is_own &= self.entry(id).is_defined_in(unit));
        if is_own {
            return Ok(());
        }
        let what = "an alias into the middle of a definition that another file overrides";
        Err(self.failure(unit, Error::Unsupported(what.into())))
    }

    /// Gives a common symbol the largest size and alignment of all its tentative definitions.
    fn merge_commons(&self, program: &Program<'_>, commons: &[Origin], global: &mut LazyGlobal) -> Outcome<()> {
        let size = |ty| program.layout.size(self.context, ty);
        for &place in commons {
            let other = self.read_global(place)?;
            global.align = global.align.max(other.align);
            if size(other.value_type) > size(global.value_type) {
                global.value_type = other.value_type;
                global.kind = other.kind;
            }
        }
        Ok(())
    }
}
