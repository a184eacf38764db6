//! Whether one function's code means the same inside another, and what the caller must take over if it does.

use super::callee::CalleeSummary;
use crate::engine::{Definition, Interface, Program, View};
use ingot_bitcode::ir::{Attr, Attribute, AttributeSet, ConstId, Context, GlobalId, Name, Slot};
use std::collections::BTreeSet;

/// These decide how all code of a function is instrumented or computed.
const MUST_MATCH: [Attr; 15] = [
    Attr::SanitizeAddress,
    Attr::SanitizeThread,
    Attr::SanitizeMemory,
    Attr::SanitizeHwaddress,
    Attr::SanitizeMemtag,
    Attr::SanitizeNumericalStability,
    Attr::SanitizeRealtime,
    Attr::SanitizeRealtimeBlocking,
    Attr::SanitizeType,
    Attr::SanitizeAllocToken,
    Attr::SafeStack,
    Attr::ShadowCallStack,
    Attr::NoProfile,
    Attr::StrictFp,
    Attr::NullPointerIsValid,
];
/// The caller gets these if the callee has them.
const INHERITED: [Attr; 3] = [Attr::NoImplicitFloat, Attr::NoOutline, Attr::SpeculativeLoadHardening];
/// From the weakest to the strongest.
const STACK_PROTECTORS: [Attr; 3] = [Attr::StackProtect, Attr::StackProtectStrong, Attr::StackProtectReq];
/// What every x86-64 CPU has. clang lists these features and rustc does not.
const X86_64_BASELINE: [&[u8]; 7] = [b"cmov", b"cx8", b"fxsr", b"mmx", b"sse", b"sse2", b"x87"];

/// What becomes of a text attribute on which two functions differ.
#[derive(PartialEq)]
enum Rule {
    Ignore,
    /// The caller takes the callee's if it has none.
    Inherit,
    /// A permission, which the caller keeps only if both have it.
    Intersect,
    /// The larger number; none means no limit.
    Widen,
    /// A prohibition, which the caller must have already.
    Require,
    /// Both must have it on, or neither. Old bitcode spells out `false`.
    Switch,
    Refuse,
}

fn rule(key: &[u8]) -> Rule {
    match key {
        b"target-cpu" | b"target-features" | b"tune-cpu" | b"frame-pointer" | b"stack-protector-buffer-size" => {
            Rule::Ignore
        }
        b"alloc-family" | b"alloc-variant-zeroed" | b"warn-stack-size" | b"disable-tail-calls" => Rule::Ignore,
        b"use-soft-float" => Rule::Switch,
        // These describe how a kernel is launched.
        b"uniform-work-group-size" | b"kernel" | b"omp_target_num_teams" | b"omp_target_thread_limit" => Rule::Ignore,
        _ if key.starts_with(b"nvvm.") => Rule::Ignore,
        // OpenMP's promises about a function. The caller's hold for all that it calls, and the callee's may be forgotten.
        b"llvm.assume" => Rule::Ignore,
        // The modes of the floating-point unit. AMD's other attributes hold for a function with all that it calls.
        b"amdgpu-ieee" | b"amdgpu-dx10-clamp" => Rule::Refuse,
        _ if key.starts_with(b"amdgpu-") => Rule::Ignore,
        b"probe-stack" | b"stack-probe-size" | b"no-jump-tables" | b"stackrealign" => Rule::Inherit,
        b"no-trapping-math" | b"less-precise-fpmad" => Rule::Intersect,
        b"min-legal-vector-width" => Rule::Widen,
        _ if key.ends_with(b"-fp-math") && !key.starts_with(b"denormal") => Rule::Intersect,
        _ if key.starts_with(b"no-builtin") => Rule::Require,
        _ => Rule::Refuse,
    }
}

/// Each key on which the sets differ, with the caller's value and the callee's.
fn differences<'a>(
    caller: &'a AttributeSet,
    callee: &'a AttributeSet,
) -> impl Iterator<Item = (Name, Option<Name>, Option<Name>)> {
    let keys = caller.all().iter().chain(callee.all()).filter_map(|attribute| match *attribute {
        Attribute::Text(key, _) => Some(key),
        _ => None,
    });
    keys.map(|key| (key, caller.text(key), callee.text(key))).filter(|(_, ours, theirs)| ours != theirs)
}

/// The CPU of functions that name none, as hand-written IR does not. `chosen` is the link's, or empty.
pub fn default_cpu(program: &Program<'_>, chosen: &str) -> Name {
    let is_x86 = program.sources.first().is_some_and(|source| source.header.triple.starts_with("x86_64"));
    let baseline = if is_x86 { "x86-64" } else { "generic" };
    program.context.name(if chosen.is_empty() { baseline } else { chosen })
}

pub fn are_compatible(
    view: &View<'_>,
    id: GlobalId,
    caller: &Definition,
    callee: &Interface,
    summary: CalleeSummary,
    default_cpu: Name,
) -> bool {
    let context = view.context;
    let (Some(outer), Some(inner)) = (view.interface(id).function(), callee.function()) else { return false };
    let ours = context.attributes(caller.attributes, Slot::Function);
    let theirs = context.attributes(callee.attributes, Slot::Function);
    // ROCm's libraries are compiled to work in whatever mode their caller has.
    let is_dynamic = |mode: Option<Name>| mode.is_some_and(|mode| context.text(mode) == b"dynamic,dynamic");
    let takes_any_mode = view.is_for_gpu() && is_dynamic(theirs.text(context.name("denormal-fp-math")));
    let agrees = |(key, ours, theirs): (Name, Option<Name>, Option<Name>)| match rule(context.text(key)) {
        Rule::Refuse if takes_any_mode && context.text(key).starts_with(b"denormal-fp-math") => {
            theirs.is_none() || is_dynamic(theirs)
        }
        Rule::Refuse => false,
        Rule::Switch => [ours, theirs].into_iter().flatten().all(|value| context.text(value) == b"false"),
        Rule::Require => theirs.is_none(),
        _ => true,
    };
    let target = |attributes| Target::of(context, attributes, default_cpu);
    outer.gc == inner.gc
        && !personalities_conflict(caller.personality, inner.personality)
        && MUST_MATCH.iter().all(|&attribute| ours.has(attribute) == theirs.has(attribute))
        && ours.int(Attr::DenormalFpEnv).unwrap_or(0) == theirs.int(Attr::DenormalFpEnv).unwrap_or(0)
        // A caller without a protector may have been told not to have one, and the callee must not lose its own.
        && (ours.has_any(&STACK_PROTECTORS) || !theirs.has_any(&STACK_PROTECTORS) || summary.stack_bytes == 0)
        && differences(ours, theirs).all(agrees)
        // All functions of a GPU's program are compiled for one architecture, whatever they say.
        && (view.is_for_gpu() || targets_agree(target(ours), target(theirs), summary))
}

pub fn personalities_conflict(caller: Option<ConstId>, callee: Option<ConstId>) -> bool {
    caller.is_some() && callee.is_some() && caller != callee
}

/// The CPU that a function is compiled for, and its list of features.
#[derive(Clone, Copy, PartialEq)]
struct Target<'a> {
    cpu: &'a [u8],
    features: &'a [u8],
}

impl<'a> Target<'a> {
    fn of(context: &'a Context, attributes: &AttributeSet, default_cpu: Name) -> Self {
        let cpu = attributes.text(context.name("target-cpu")).unwrap_or(default_cpu);
        let features = attributes.text(context.name("target-features")).unwrap_or(Name::EMPTY);
        Self { cpu: context.text(cpu), features: context.text(features) }
    }

    /// The features that the list turns on with `+`, or off with `-`.
    fn listed(self, sign: u8) -> BTreeSet<&'a [u8]> {
        let listed = self.features.split(|&byte| byte == b',').filter_map(|feature| feature.strip_prefix(&[sign]));
        // clang's `fmv` is about its front end, and changes no instruction.
        listed.filter(|&feature| feature != b"fmv").collect()
    }
}

fn targets_agree(ours: Target<'_>, theirs: Target<'_>, summary: CalleeSummary) -> bool {
    if ours == theirs {
        return true;
    }
    let mut we_have = ours.listed(b'+');
    let mut they_need = theirs.listed(b'+');
    if ours.cpu == b"x86-64" || theirs.cpu == b"x86-64" {
        we_have.extend(X86_64_BASELINE);
    }
    if theirs.cpu == b"x86-64" {
        they_need.extend(X86_64_BASELINE);
    }
    let we_lack = ours.listed(b'-');
    let they_lack = theirs.listed(b'-');
    let changes_mode = |&feature: &&[u8]| matches!(feature, b"soft-float" | b"thumb-mode");
    let same_cpu = ours.cpu == theirs.cpu;
    (same_cpu || matches!(theirs.cpu, b"x86-64" | b"generic") && !ours.cpu.is_empty())
        && they_need.is_subset(&we_have)
        && they_need.is_disjoint(&we_lack)
        && they_lack.is_subset(&we_lack)
        && (we_lack == they_lack || theirs.cpu == b"x86-64")
        && !we_have.difference(&they_need).any(changes_mode)
        && (!summary.passes_vectors || same_cpu && we_have == they_need)
}

pub fn absorb_attributes(context: &Context, caller: &mut Definition, callee: &Definition) {
    caller.personality = caller.personality.or(callee.personality);
    let ours = context.attributes(caller.attributes, Slot::Function);
    let theirs = context.attributes(callee.attributes, Slot::Function);
    if std::ptr::eq(ours, theirs) {
        return;
    }
    let number = |value: Name| std::str::from_utf8(context.text(value)).ok()?.parse::<u32>().ok();
    caller.attributes = context.edit_attributes(caller.attributes, Slot::Function, |set| {
        set.extend(INHERITED.into_iter().filter(|&attribute| theirs.has(attribute)).map(Attribute::Flag));
        let strongest_protector = STACK_PROTECTORS.into_iter().rfind(|&level| ours.has(level) || theirs.has(level));
        let is_lost = |kind: Attr| {
            STACK_PROTECTORS.contains(&kind) || kind == Attr::MustProgress && !theirs.has_any(&[kind, Attr::WillReturn])
        };
        set.retain(|attribute| !attribute.kind().is_some_and(is_lost));
        if ours.has_any(&STACK_PROTECTORS)
            && let Some(protector) = strongest_protector
        {
            set.push(Attribute::Flag(protector));
        }
        for (key, our_value, their_value) in differences(ours, theirs) {
            let value = match rule(context.text(key)) {
                Rule::Inherit => our_value.or(their_value),
                Rule::Intersect => None,
                Rule::Widen => match (our_value, their_value) {
                    (Some(a), Some(b)) => Some(if number(a) > number(b) { a } else { b }),
                    _ => None,
                },
                _ => continue,
            };
            set.retain(|attribute| !matches!(attribute, Attribute::Text(known, _) if *known == key));
            if let Some(value) = value {
                set.push(Attribute::Text(key, value));
            }
        }
    });
}
