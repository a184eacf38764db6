//! The pass that moves a stored program's functions to a new CPU.
//!
//! The *baseline* is what `main` was compiled for, or else most functions. Those that need no more move. The others
//! were meant for particular CPUs, and stay as they are.

use crate::cpu::Cpu;
use crate::floats::{self, FirstLink};
use ingot_bitcode::ir::{Attribute, Body, Context, GlobalId, GlobalKind, Slot, Type, TypeId};
use ingot_bitcode::read;
use ingot_diagnostics::{Diagnostic, Error, Result};
use ingot_elf::snapshot::{Role, Snapshot};
use ingot_passes::{Pass, Program, RESHAPED, Session};
use rayon::prelude::*;
use std::collections::{BTreeMap, BTreeSet};

/// Every x86-64 CPU has these. clang lists them and rustc does not.
const UNIVERSAL: [&str; 7] = ["cmov", "cx8", "fxsr", "mmx", "sse", "sse2", "x87"];
/// Features with these in their names choose among ways to generate code, and ask nothing of the CPU.
const POLICIES: [&str; 11] = [
    "retpoline",
    "lvi-",
    "harden",
    "reserve-",
    "outline-",
    "fmv",
    "soft-float",
    "strict-align",
    "tagged-",
    "fix-",
    "execute-only",
];
/// A program that uses one of these looks at the CPU before it calls its special functions.
const DETECTORS: [&str; 5] = ["__cpu_model", "__cpu_features2", "__aarch64_cpu_features", "getauxval", "std_detect"];

pub struct MoveToCpu {
    pub cpu: Cpu,
    /// Keeps floating-point results as they are.
    pub keeps_results: bool,
    /// Leaves functions beyond the baseline to the program's own checks, even if none are to be seen.
    pub trusts_dispatch: bool,
    /// The first link had options that made LLVM vectorize more than it would have.
    pub forced_vectors: bool,
}

/// What a function was compiled for.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct Target<'a> {
    cpu: &'a str,
    features: &'a str,
}

impl<'a> Target<'a> {
    fn of(program: &Program<'a>, id: GlobalId) -> Self {
        let context = program.context;
        let text = |key| program.function_attributes(id).text(context.name(key)).map(|value| context.text(value));
        let text = |key| text(key).and_then(|value| str::from_utf8(value).ok()).unwrap_or_default();
        Self { cpu: text("target-cpu"), features: text("target-features") }
    }

    fn needs(self) -> impl Iterator<Item = &'a str> {
        let enabled = self.features.split(',').filter_map(|feature| feature.strip_prefix('+'));
        enabled
            .filter(|feature| !UNIVERSAL.contains(feature) && !POLICIES.iter().any(|policy| feature.contains(policy)))
    }

    fn is_within(self, baseline: Self) -> bool {
        (["", "x86-64", "generic", baseline.cpu].contains(&self.cpu))
            && self.needs().all(|it| baseline.needs().any(|own| own == it))
    }
}

impl Pass for MoveToCpu {
    fn name(&self) -> &'static str {
        "move-to-cpu"
    }

    fn run(&self, program: &mut Program<'_>, session: &mut Session<'_>) -> Result<()> {
        let context = program.context;
        let mut groups: BTreeMap<Target<'_>, Vec<GlobalId>> = BTreeMap::new();
        for id in program.functions() {
            groups.entry(Target::of(program, id)).or_default().push(id);
            program.facts_mut(id).modified = program.function_attributes(id).text(context.name(RESHAPED)).is_some();
        }
        let has_main = |ids: &[GlobalId]| ids.iter().any(|&id| context.text(program[id].name) == b"main");
        let named = groups.iter().max_by_key(|(target, ids)| (!target.cpu.is_empty(), has_main(ids), ids.len()));
        let Some((&baseline, _)) = named else { return Ok(()) };
        self.check_features(program, &groups, baseline)?;
        for (target, ids) in groups {
            let count = ids.len();
            let movable =
                ids.into_iter().filter(|&id| target.is_within(baseline) && !depends_on_vector_width(program, id));
            let mut movable: Vec<GlobalId> = movable.collect();
            if self.keeps_results && !movable.is_empty() {
                movable = self.keep_results(program, session, target, movable)?;
            }
            session.reporter.count("functions moved to the new CPU", movable.len());
            session.reporter.count("functions left on their own CPU", count - movable.len());
            let text = |key: &str, value: &str| Attribute::Text(context.name(key), context.name(value));
            let features = self.features_for(target);
            let added = [
                text("target-cpu", &self.cpu.name),
                text("tune-cpu", &self.cpu.name),
                text("target-features", &features),
            ];
            for id in movable {
                let old = program[id].attributes;
                program[id].attributes = context.edit_attributes(old, Slot::Function, |all| all.extend(added.clone()));
            }
        }
        Ok(())
    }
}

impl MoveToCpu {
    fn features_for(&self, old: Target<'_>) -> String {
        let lists = [&self.cpu.detected, old.features, &self.cpu.requested];
        lists.into_iter().filter(|list| !list.is_empty()).collect::<Vec<_>>().join(",")
    }

    /// Returns the functions that give the same results on the new CPU, after making them do so.
    fn keep_results(
        &self,
        program: &mut Program<'_>,
        session: &mut Session<'_>,
        old: Target<'_>,
        functions: Vec<GlobalId>,
    ) -> Result<Vec<GlobalId>> {
        let config = session.config;
        let old_cpu = if old.cpu.is_empty() { &config.cpu } else { old.cpu };
        let first_link = FirstLink {
            machine: self.cpu.machine,
            had_fma: self.cpu.has_fma(old_cpu, old.features)?,
            forced_vectors: self.forced_vectors,
        };
        let (staying, moving): (Vec<GlobalId>, Vec<GlobalId>) =
            functions.into_par_iter().partition(|&id| first_link.depends_on_cpu(program, id));
        session.reporter.count("functions left for their floating-point results", staying.len());
        if !first_link.had_fma {
            session.update(program, &moving, |program, id| Some((floats::keep_unfused(program, id)?, ())));
            return Ok(moving);
        }
        // rustc names a CPU without listing its features, so `check_features` has not seen this one.
        let fusing = staying.first().or_else(|| moving.iter().find(|&&id| floats::has_multiply_add(program, id)));
        if let Some(&id) = fusing
            && !self.cpu.has_fma(&self.cpu.name, &self.features_for(old))?
        {
            let function = program.display_name(id);
            let problem = format!("{} lacks fma, on which the results of {function} depend", self.cpu.name);
            return Err(Diagnostic::new(problem).remedy("choose a CPU that has it, or pass --fma").into());
        }
        Ok(moving)
    }

    fn check_features(
        &self,
        program: &Program<'_>,
        groups: &BTreeMap<Target<'_>, Vec<GlobalId>>,
        baseline: Target<'_>,
    ) -> Result<()> {
        let is_guarded = self.trusts_dispatch || detects_cpu(program);
        let required = || groups.iter().filter(|(target, _)| !is_guarded || target.is_within(baseline));
        let features: BTreeSet<&str> = required().flat_map(|(target, _)| target.needs()).collect();
        let lacking = self.cpu.lacking(&Vec::from_iter(features))?;
        let mut errors = Vec::new();
        for (target, ids) in required() {
            let missing: Vec<&str> = target.needs().filter(|feature| lacking.contains(feature)).collect();
            if missing.is_empty() {
                continue;
            }
            let missing = missing.join(", ");
            let function = program.display_name(ids[0]);
            let problem = format!("{} lacks {missing}, which {function} was compiled to require", self.cpu.name);
            let remedy = if target.is_within(baseline) {
                "choose a CPU that has them, or compile the source for an older one"
            } else {
                "if the program calls it only on CPUs that have them, pass --trust-dispatch"
            };
            errors.push(Diagnostic::new(problem).remedy(remedy));
        }
        Error::unless_empty(errors)
    }
}

fn contains(text: &[u8], word: &str) -> bool {
    text.windows(word.len()).any(|window| window == word.as_bytes())
}

pub(crate) fn is_cpu_detector(name: &[u8]) -> bool {
    DETECTORS.iter().any(|word| contains(name, word))
}

fn detects_cpu(program: &Program<'_>) -> bool {
    program.live().any(|id| {
        matches!(program[id].kind, GlobalKind::IFunc(_))
            || is_cpu_detector(program.context.text(program[id].name))
            || program.inline_assembly(id).is_some_and(|text| contains(&text, "cpuid") || contains(&text, "mrs"))
    })
}

/// Which registers pass a wide vector or a mask depends on the features, so both sides of such a call must keep theirs.
fn depends_on_vector_width(program: &Program<'_>, id: GlobalId) -> bool {
    let is_wide = |ty| holds_wide_vector(program, ty);
    let passes_one = |body: &Body| {
        let mut calls =
            body.inst_ids().filter(|&at| body[at].op.call().is_some() && program.intrinsic(body, at).is_none());
        calls.any(|at| {
            is_wide(body[at].ty)
                || body.arguments(at).iter().any(|&value| is_wide(body.type_of(program.context, value)))
        })
    };
    is_wide(program[id].value_type) || program[id].body().is_some_and(passes_one)
}

fn holds_wide_vector(program: &Program<'_>, ty: TypeId) -> bool {
    match program.context.ty(ty) {
        Type::Vector { element, .. } => {
            *element == TypeId::I1 || program.layout.bits(program.context, ty).is_none_or(|bits| bits > 128)
        }
        other => other.parts().any(|part| holds_wide_vector(program, part)),
    }
}

/// The CPU that `main` was compiled for, or else the first stored function that names one.
pub fn baseline_cpu(snapshot: &Snapshot) -> Option<String> {
    let context = Context::default();
    let mut found = None;
    for file in snapshot.files.iter().filter(|file| file.role == Role::Bitcode) {
        let module = read::read_module(&context, read::File::read(&file.bytes).ok()?.modules.first()?).ok()?;
        for global in module.globals.iter().filter(|global| global.is_definition()) {
            let cpu = context.attributes(global.attributes, Slot::Function).text(context.name("target-cpu"));
            found = if context.text(global.name) == b"main" { cpu.or(found) } else { found.or(cpu) };
        }
    }
    found.map(|cpu| String::from_utf8_lossy(context.text(cpu)).into_owned())
}
