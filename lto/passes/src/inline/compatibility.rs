//! Whether one function's code means the same inside another, and what the caller must take over if it does.

use super::callee::CalleeSummary;
use crate::engine::{Definition, Interface, Program, View};
use ingot_bitcode::ir::{Attr, Attribute, AttributeSet, Context, GlobalId, Name, Slot};
use std::collections::BTreeSet;

/// These decide how all code of a function is instrumented or computed.
const MUST_MATCH: [Attr; 14] = [
    Attr::SanitizeAddress,
    Attr::SanitizeThread,
    Attr::SanitizeMemory,
    Attr::SanitizeHwaddress,
    Attr::SanitizeMemtag,
    Attr::SanitizeNumericalStability,
    Attr::SanitizeRealtime,
    Attr::SanitizeRealtimeBlocking,
    Attr::SanitizeType,
    Attr::SafeStack,
    Attr::ShadowCallStack,
    Attr::NoProfile,
    Attr::StrictFp,
    Attr::NullPointerIsValid,
];
/// The caller gets these if the callee has them.
const INHERITED: [Attr; 2] = [Attr::NoImplicitFloat, Attr::SpeculativeLoadHardening];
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
        _ if key == b"uniform-work-group-size" || key.starts_with(b"nvvm.") => Rule::Ignore,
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
    let agrees = |(key, ours, theirs): (Name, Option<Name>, Option<Name>)| match rule(context.text(key)) {
        Rule::Refuse => false,
        Rule::Switch => [ours, theirs].into_iter().flatten().all(|value| context.text(value) == b"false"),
        Rule::Require => theirs.is_none(),
        _ => true,
    };
    outer.gc == inner.gc
        && caller.personality.zip(inner.personality).is_none_or(|(a, b)| a == b)
        && MUST_MATCH.iter().all(|&attribute| ours.has(attribute) == theirs.has(attribute))
        // A caller without a protector may have been told not to have one, and the callee must not lose its own.
        && (ours.has_any(&STACK_PROTECTORS) || !theirs.has_any(&STACK_PROTECTORS) || summary.stack_bytes == 0)
        && differences(ours, theirs).all(agrees)
        // All functions of a GPU's program are compiled for one architecture, whatever they say.
        && (view.is_for_gpu() || targets_agree(context, [ours, theirs], summary, default_cpu))
}

fn targets_agree(
    context: &Context,
    caller_and_callee: [&AttributeSet; 2],
    summary: CalleeSummary,
    default_cpu: Name,
) -> bool {
    let keys = [("target-cpu", default_cpu), ("target-features", Name::EMPTY)].map(|(key, or)| (context.name(key), or));
    let [ours, theirs] = caller_and_callee.map(|set| keys.map(|(key, or)| context.text(set.text(key).unwrap_or(or))));
    if ours == theirs {
        return true;
    }
    let features = |[cpu, list]: [&'_ [u8]; 2], sign: u8| -> BTreeSet<Vec<u8>> {
        let listed = list.split(|&byte| byte == b',').filter_map(|feature| feature.strip_prefix(&[sign]));
        let implied =
            X86_64_BASELINE.into_iter().filter(|_| sign == b'+' && (cpu == b"x86-64" || theirs[0] == b"x86-64"));
        // clang's `fmv` is about its front end, and changes no instruction.
        listed.filter(|&feature| feature != b"fmv").chain(implied).map(Vec::from).collect()
    };
    let we_have = features(ours, b'+');
    let they_need = features(theirs, b'+');
    let we_lack = features(ours, b'-');
    let they_lack = features(theirs, b'-');
    let changes_mode = |feature: &Vec<u8>| [&b"soft-float"[..], b"thumb-mode"].contains(&&feature[..]);
    let same_cpu = ours[0] == theirs[0];
    (same_cpu || matches!(theirs[0], b"x86-64" | b"generic") && !ours[0].is_empty())
        && they_need.is_subset(&we_have)
        && they_need.is_disjoint(&we_lack)
        && they_lack.is_subset(&we_lack)
        && (we_lack == they_lack || matches!(theirs[0], b"x86-64"))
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
        let protector = STACK_PROTECTORS
            .into_iter()
            .rfind(|&level| ours.has(level) || theirs.has(level))
            .filter(|_| ours.has_any(&STACK_PROTECTORS));
        let is_lost = |kind: Attr| {
            STACK_PROTECTORS.contains(&kind) || kind == Attr::MustProgress && !theirs.has_any(&[kind, Attr::WillReturn])
        };
        set.retain(|attribute| !attribute.kind().is_some_and(is_lost));
        set.extend(protector.map(Attribute::Flag));
        for (key, our_value, their_value) in differences(ours, theirs) {
            let value = match rule(context.text(key)) {
                Rule::Inherit => our_value.or(their_value),
                Rule::Intersect => None,
                Rule::Widen => our_value.zip(their_value).map(|(a, b)| if number(a) > number(b) { a } else { b }),
                _ => continue,
            };
            set.retain(|attribute| !matches!(attribute, Attribute::Text(known, _) if *known == key));
            set.extend(value.map(|value| Attribute::Text(key, value)));
        }
    });
}
