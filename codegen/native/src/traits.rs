//! What a function's attributes ask of its code. One that the back end does not know is an obstacle, so that no
//! hardening is ever dropped.

use crate::opt::{Plan, Protection};
use crate::target::{Features, Target};
use ingot_bitcode::ir::{Attr, Attribute, AttrsId, Context, Slot};
use ingot_codegen::{Level, Obstacle, Settings};

const DEFAULT_PROBE_SIZE: u32 = 4096;

/// Of those that LLVM knows by number, these need code or a treatment that the back end does not have.
const UNSUPPORTED: [Attr; 20] = [
    Attr::FnRetThunkExtern,
    Attr::HybridPatchable,
    Attr::JumpTable,
    Attr::Naked,
    Attr::NoCfCheck,
    Attr::NoImplicitFloat,
    Attr::Preallocated,
    Attr::PresplitCoroutine,
    Attr::SafeStack,
    Attr::SanitizeAddress,
    Attr::SanitizeAllocToken,
    Attr::SanitizeHwaddress,
    Attr::SanitizeMemory,
    Attr::SanitizeMemtag,
    Attr::SanitizeNumericalStability,
    Attr::SanitizeThread,
    Attr::ShadowCallStack,
    Attr::SpeculativeLoadHardening,
    Attr::StackAlignment,
    Attr::StrictFp,
];

/// These only inform optimizations, or allow what the back end does not do anyway.
const WITHOUT_EFFECT: [&str; 22] = [
    "alloc-family",
    "alloc-variant-zeroed",
    "approx-func-fp-math",
    "denormal-fp-math",
    "denormal-fp-math-f32",
    "function-inline-cost-multiplier",
    "ingot-reshaped",
    "less-precise-fpmad",
    "min-legal-vector-width",
    "modular-format",
    "no-infs-fp-math",
    "no-inline-line-tables",
    "no-nans-fp-math",
    "no-signed-zeros-fp-math",
    "no-trapping-math",
    "prefer-vector-width",
    "reciprocal-estimates",
    "sample-profile-suffix-elision-policy",
    "stack-protector-buffer-size",
    "tune-cpu",
    "unsafe-fp-math",
    "use-sample-profile",
];

#[derive(Clone, Copy, PartialEq)]
pub enum FramePointer {
    /// Its register is like any other, unless the frame needs one.
    Free,
    Reserved,
    /// For functions that make calls, and whether the others may use its register.
    WithCalls {
        is_reserved: bool,
    },
    Always,
}

/// Which functions sign their return address.
#[derive(Clone, Copy, PartialEq)]
pub enum Signing {
    Never,
    WithCalls,
    Always,
}

#[derive(Clone, Copy)]
pub struct Traits {
    pub features: Features,
    pub plan: Plan,
    pub frame_pointer: FramePointer,
    pub has_red_zone: bool,
    /// The targets of jumps through registers must be marked, whatever the module says.
    pub has_landings: bool,
    pub signing: Signing,
    /// The distance between accesses as the stack grows, if it must not skip a guard page.
    pub probe_size: Option<u32>,
    pub has_unwind_table: bool,
    pub is_small: bool,
}

impl Traits {
    pub fn of(context: &Context, target: &Target, list: AttrsId, settings: &Settings) -> Result<Self, Obstacle> {
        let set = context.attributes(list, Slot::Function);
        if set.has_any(&UNSUPPORTED) {
            return Err(Obstacle::Attribute);
        }
        let protection =
            match [Attr::StackProtectReq, Attr::StackProtectStrong, Attr::StackProtect].map(|it| set.has(it)) {
                [true, ..] => Protection::Always,
                [_, true, _] => Protection::Strong,
                [.., true] => Protection::Buffers,
                _ => Protection::None,
            };
        let optimizes = settings.level != Level::O0 && !set.has_any(&[Attr::OptimizeNone, Attr::OptimizeForDebugging]);
        let mut traits = Self {
            features: Features::default(),
            plan: Plan { optimizes, allows_tail_calls: true, allows_jump_tables: true, protection },
            frame_pointer: FramePointer::Free,
            has_red_zone: !set.has(Attr::NoRedZone),
            has_landings: false,
            signing: Signing::Never,
            probe_size: None,
            has_unwind_table: set.has(Attr::UwTable) || !set.has(Attr::NoUnwind),
            is_small: settings.level == Level::Os || set.has_any(&[Attr::OptimizeForSize, Attr::MinSize]),
        };
        let mut cpu = settings.cpu.as_bytes();
        let mut features = settings.features.as_bytes();
        let mut knows_library = optimizes;
        let mut probe_size = DEFAULT_PROBE_SIZE;
        let mut probes = false;
        for attribute in set.all() {
            let &Attribute::Text(key, value) = attribute else { continue };
            match (context.text(key), context.text(value)) {
                (b"target-cpu", value) => cpu = value,
                (b"target-features", value) => features = value,
                (b"frame-pointer", b"none") | (b"use-soft-float", b"false") => {}
                (b"frame-pointer", b"reserved") => traits.frame_pointer = FramePointer::Reserved,
                (b"frame-pointer", value @ (b"non-leaf" | b"non-leaf-no-reserve")) => {
                    traits.frame_pointer = FramePointer::WithCalls { is_reserved: value == b"non-leaf" };
                }
                (b"frame-pointer", b"all") => traits.frame_pointer = FramePointer::Always,
                (b"branch-target-enforcement", b"" | b"true") => traits.has_landings = true,
                (b"sign-return-address", b"non-leaf") => traits.signing = Signing::WithCalls,
                (b"sign-return-address", b"all") => traits.signing = Signing::Always,
                (b"sign-return-address", b"none") | (b"sign-return-address-key", b"a_key") => {}
                // The CPU keeps this stack by itself.
                (b"guarded-control-stack", _) => {}
                (b"probe-stack", b"inline-asm") => probes = true,
                (b"stack-probe-size", value) => probe_size = parse_probe_size(value).ok_or(Obstacle::Attribute)?,
                (b"disable-tail-calls", value) => traits.plan.allows_tail_calls = value != b"true",
                (b"no-jump-tables", value) => traits.plan.allows_jump_tables = value != b"true",
                (key, _) if key.starts_with(b"no-builtin") => knows_library = false,
                // A saved partition names the stages that libLLVM would run.
                (key, _) if key.starts_with(b"ingot-step-") => {}
                (key, _) if WITHOUT_EFFECT.iter().any(|known| known.as_bytes() == key) => {}
                _ => return Err(Obstacle::Attribute),
            }
        }
        traits.probe_size = probes.then_some(probe_size);
        traits.features = Features { knows_library, ..(target.features)(cpu, features).ok_or(Obstacle::Attribute)? };
        Ok(traits)
    }
}

fn parse_probe_size(text: &[u8]) -> Option<u32> {
    let size: u32 = str::from_utf8(text).ok()?.parse().ok()?;
    (size.is_multiple_of(16) && (1024..=1 << 20).contains(&size)).then_some(size)
}
