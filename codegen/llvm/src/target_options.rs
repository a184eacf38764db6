//! The LLVM options that set `TargetOptions`. The C API builds its target machine from defaults, so only LLVM's own
//! programs act on these, and a link that has one generates its code with `llc`.

use crate::command_line;

/// Without one of these the program would be wrong, or lack what was asked for.
const REQUIRED: &str = "align-loops basic-block-address-map basic-block-sections call-graph-section code-model \
    debug-entry-values denormal-fp-math denormal-fp-math-f32 disable-tail-calls emit-call-site-info emulated-tls \
    enable-jmc-instrument enable-no-infs-fp-math enable-no-nans-fp-math enable-no-signed-zeros-fp-math \
    enable-no-trapping-fp-math enable-sign-dependent-rounding-fp-math exception-model float-abi \
    force-dwarf-frame-section fp-contract frame-pointer large-data-threshold mattr mcpu meabi \
    nozero-initialized-in-bss partition-static-data-sections relocation-model separate-named-sections \
    split-machine-functions stack-size-section stack-symbol-ordering stackrealign strict-dwarf swift-async-fp \
    tailcallopt thread-model tls-size trap-func unique-basic-block-section-names unique-section-names use-ctors \
    vector-library xray-function-index";

/// The program works as well without these.
const OPTIONAL: &str = "debugger-tune dwarf-version dwarf64 emit-compact-unwind-non-canonical emit-dwarf-unwind \
    enable-tlsdesc fatal-warnings fdpic gsframe implicit-mapsyms mc-relax-all no-deprecated-warn no-warn \
    save-temp-labels target-abi x86-relax-relocations x86-sse2avx";

/// Every object has the first three anyway, the form of its relocations never reaches the output, and lld ignores the
/// others too when it writes ELF.
const WITHOUT_EFFECT: &str = "addrsig data-sections function-sections crel filetype ignore-xcoff-visibility march \
    mxcoff-roptr vec-extabi xcoff-traceback-table";

/// Switches that are off unless they are given, and of which clang also passes the negation.
const OFF_BY_DEFAULT: &str = "emulated-tls enable-tlsdesc";

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Kind {
    /// It is none of these, and goes to libLLVM itself.
    Library,
    Required,
    Optional,
    WithoutEffect,
}

/// `has_descriptors` says that the target always reaches TLS through descriptors.
pub fn kind(option: &str, has_descriptors: bool) -> Kind {
    let name = command_line::name(option);
    let value = option.split_once('=').map_or("", |(_, value)| value);
    let is_in = |list: &str| list.split_whitespace().any(|listed| listed == name);
    let is_default = match (name, value) {
        (_, "0" | "false") => is_in(OFF_BY_DEFAULT),
        ("debugger-tune", "gdb") | ("vector-library", "none") | ("basic-block-sections", "none") => true,
        ("enable-tlsdesc", _) => has_descriptors,
        _ => false,
    };
    if is_default || is_in(WITHOUT_EFFECT) {
        Kind::WithoutEffect
    } else if is_in(REQUIRED) {
        Kind::Required
    } else if is_in(OPTIONAL) {
        Kind::Optional
    } else {
        Kind::Library
    }
}
