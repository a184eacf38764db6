//! Merges Arm's build attributes. They tell which instructions the linker may write, and must agree on the float ABI.

use crate::arch::attributes::{Abi, Attributes, Declaration};
use ingot_diagnostics::{Diagnostic, Result};
use object::elf;

const VENDOR: &str = "aeabi";

const TAG_CPU_ARCH: u64 = 6;
const TAG_CPU_ARCH_PROFILE: u64 = 7;
const TAG_ABI_FP_NUMBER_MODEL: u64 = 23;
const TAG_ABI_ALIGN_PRESERVED: u64 = 25;
const TAG_ABI_VFP_ARGS: u64 = 28;
const TAG_CONFORMANCE: u64 = 67;
/// The tags whose larger values ask more of the processor: its instruction sets, FPU, SIMD and extensions.
const CAPABILITIES: [u64; 15] = [8, 9, 10, 11, 12, 19, 20, 21, 23, 24, 34, 36, 42, 46, 48];

const ARGUMENTS_IN_CORE_REGISTERS: u64 = 0;
const ARGUMENTS_IN_VFP_REGISTERS: u64 = 1;

// The values of `TAG_CPU_ARCH`.
const V5T: u64 = 3;
const V6T2: u64 = 8;
const V6K: u64 = 9;
const V7: u64 = 10;
const V6_M: u64 = 11;
const V6S_M: u64 = 12;
const V7E_M: u64 = 13;
const V8_M_BASELINE: u64 = 16;
const V8_M_MAINLINE: u64 = 17;
const V8_1_M_MAINLINE: u64 = 21;

/// What the processor has, judging by the most demanding input.
#[derive(Clone, Copy, Default)]
pub struct Features {
    /// A call can change between Arm and Thumb code.
    pub has_blx: bool,
    /// Thumb's `bl` reaches 16 MiB, not 4.
    pub has_long_calls: bool,
    pub has_movw: bool,
    pub is_thumb_only: bool,
    /// ARMv6-M and the baseline of ARMv8-M have few 32-bit instructions, and cannot load `pc`.
    pub is_baseline: bool,
}

pub fn merge(declarations: &[Declaration<'_>]) -> Result<Abi> {
    let is_string = |tag| matches!(tag, 4 | 5 | 32) || tag > 32 && tag % 2 == 1;
    let all = declarations.iter().map(|it| Attributes::read(it, VENDOR, is_string)).collect::<Result<Vec<_>>>()?;
    let newest = all.iter().filter(|it| it.numbers.contains_key(&TAG_CPU_ARCH)).rev().max_by_key(|it| rank(it));
    let mut merged = newest.cloned().unwrap_or_default();
    // It would have to come first, and cannot be claimed for a mixture.
    merged.strings.remove(&TAG_CONFORMANCE);
    for attributes in all.iter().filter(|it| !it.numbers.is_empty()) {
        for tag in CAPABILITIES.into_iter().filter(|&tag| attributes.number(tag) != 0) {
            merged.numbers.insert(tag, merged.number(tag).max(attributes.number(tag)));
        }
        if attributes.number(TAG_ABI_ALIGN_PRESERVED) == 0 {
            merged.numbers.remove(&TAG_ABI_ALIGN_PRESERVED);
        }
    }

    // Assembly that says nothing about floating point suits either convention.
    let user_of = |convention: u64| {
        let follows = |(declaration, attributes): &(&Declaration<'_>, &Attributes)| {
            let has_say =
                attributes.number(TAG_ABI_FP_NUMBER_MODEL) != 0 || attributes.numbers.contains_key(&TAG_ABI_VFP_ARGS);
            declaration.has_code && has_say && attributes.number(TAG_ABI_VFP_ARGS) == convention
        };
        declarations.iter().zip(&all).find(follows).map(|(declaration, _)| declaration.file)
    };
    let float_flag = match (user_of(ARGUMENTS_IN_VFP_REGISTERS), user_of(ARGUMENTS_IN_CORE_REGISTERS)) {
        (Some(hard), Some(soft)) => return Err(float_abi_clash(hard, soft).into()),
        (Some(_), None) => {
            merged.numbers.insert(TAG_ABI_VFP_ARGS, ARGUMENTS_IN_VFP_REGISTERS);
            elf::EF_ARM_ABI_FLOAT_HARD
        }
        (None, _) => {
            merged.numbers.remove(&TAG_ABI_VFP_ARGS);
            elf::EF_ARM_ABI_FLOAT_SOFT
        }
    };
    Ok(Abi { flags: elf::EF_ARM_EABI_VER5 | float_flag, attributes: merged.encode(VENDOR), arm: features(&merged) })
}

pub fn float_abi_clash(hard: &str, soft: &str) -> Diagnostic {
    Diagnostic::new("the inputs have different float ABIs")
        .place(format!("{hard} passes arguments in VFP registers"))
        .place(format!("{soft} passes them in core registers"))
        .remedy("compile all with one -mfloat-abi, and link the libraries that are built for it")
}

/// The architectures are numbered by age, but the M profile's first two are subsets of ARMv7.
fn rank(attributes: &Attributes) -> (u64, u64) {
    match attributes.number(TAG_CPU_ARCH) {
        architecture @ (V6_M | V6S_M) => (V6K, architecture),
        architecture => (architecture, 0),
    }
}

fn features(attributes: &Attributes) -> Features {
    let architecture = attributes.number(TAG_CPU_ARCH);
    let is_thumb_only = matches!(architecture, V6_M | V6S_M | V7E_M | V8_M_BASELINE | V8_M_MAINLINE | V8_1_M_MAINLINE)
        || architecture == V7 && attributes.number(TAG_CPU_ARCH_PROFILE) == u64::from(b'M');
    let has_long_calls = architecture == V6T2 || architecture >= V7;
    Features {
        has_blx: architecture >= V5T && !is_thumb_only,
        has_long_calls,
        has_movw: has_long_calls && !matches!(architecture, V6_M | V6S_M),
        is_thumb_only,
        is_baseline: matches!(architecture, V6_M | V6S_M | V8_M_BASELINE),
    }
}
