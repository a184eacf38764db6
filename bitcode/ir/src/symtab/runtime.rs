//! The functions that LLVM may call though no bitcode mentions them.

use rustc_hash::FxHashSet;
use std::sync::LazyLock;

const RUNTIME: &str = "
    memcpy memmove memset memcmp bcmp mempcpy memchr bzero strlen wcslen strchr strcpy stpcpy
    __memcpy_chk __memmove_chk __memset_chk puts putchar fputs fputc fwrite calloc abort
    memrchr strnlen strrchr strcmp strncmp strncpy strdup strcspn strtol malloc sprintf
    stpncpy strcat strncat strlcat strlcpy memccpy snprintf vsprintf vsnprintf
    __stack_chk_fail __stack_chk_guard __safestack_pointer_address __morestack __tls_get_addr __emutls_get_address
    _Unwind_Resume __cxa_end_cleanup __cxa_atexit __rust_probestack __llvm_deoptimize __clear_cache
    __CheckForDebuggerJustMyCode mcount __fentry__ __cyg_profile_func_enter __cyg_profile_func_exit __cyg_profile_func_enter_bare
    fegetenv fesetenv fegetmode fesetmode __gnu_f2h_ieee __gnu_h2f_ieee
    __aeabi_memcpy __aeabi_memcpy4 __aeabi_memcpy8 __aeabi_memmove __aeabi_memmove4 __aeabi_memmove8 __aeabi_read_tp
    __aeabi_memset __aeabi_memset4 __aeabi_memset8 __aeabi_memclr __aeabi_memclr4 __aeabi_memclr8 __aeabi_atexit
    __aeabi_idiv __aeabi_uidiv __aeabi_idivmod __aeabi_uidivmod __aeabi_ldivmod __aeabi_uldivmod __aeabi_lmul
    __aeabi_llsl __aeabi_llsr __aeabi_lasr __aeabi_unwind_cpp_pr0 __aeabi_unwind_cpp_pr1 __aeabi_unwind_cpp_pr2
    __aeabi_d2f __aeabi_f2d __aeabi_d2h __aeabi_f2h __aeabi_h2f __gnu_mcount_nc
    __bzero memset_pattern16 __sincos_stret __sincosf_stret __exp10 __exp10f __chkstk_darwin
    __atomic_load __atomic_store __atomic_exchange __atomic_compare_exchange";

/// Each also has an `f`, an `l` and an `f128` form.
const MATH: &str = "
    acos asin atan atan2 cbrt ceil copysign cos cosh exp exp10 exp2 fabs fdim floor fma fmax fmaximum fmaximum_num
    fmin fminimum fminimum_num fmod frexp ldexp llrint llround log log10 log2 lrint lround modf nearbyint pow rint
    round roundeven sin sincos sinh sqrt tan tanh trunc acosh asinh atanh erf expm1 log1p logb tgamma";

/// The compiler's helpers are named after machine modes, which replace the `#`.
const INTEGER_HELPERS: &str = "
    __ashl#3 __ashr#3 __lshr#3 __mul#3 __mulo#4 __div#3 __udiv#3 __mod#3 __umod#3 __divmod#4 __udivmod#4 __neg#2
    __clz#2 __ctz#2 __popcount#2";
const FLOAT_HELPERS: &str = "
    __add#3 __sub#3 __mul#3 __div#3 __powi#2 __eq#2 __ne#2 __ge#2 __gt#2 __le#2 __lt#2 __unord#2";
/// Arm's own have `f` or `d` in place of the `#`.
const ARM_FLOAT_HELPERS: &str = "
    #add #sub #mul #div #cmpeq #cmplt #cmple #cmpge #cmpgt #cmpun #2iz #2uiz #2lz #2ulz i2# ui2# l2# ul2#";
const INTEGER_MODES: [&str; 3] = ["si", "di", "ti"];
const FLOAT_MODES: [&str; 6] = ["bf", "hf", "sf", "df", "xf", "tf"];

/// Each has a form for every size in bytes.
const ATOMICS: &str = "
    __atomic_load __atomic_store __atomic_exchange __atomic_compare_exchange __atomic_fetch_add __atomic_fetch_sub
    __atomic_fetch_and __atomic_fetch_or __atomic_fetch_xor __atomic_fetch_nand __sync_val_compare_and_swap
    __sync_lock_test_and_set __sync_fetch_and_add __sync_fetch_and_sub __sync_fetch_and_and __sync_fetch_and_or
    __sync_fetch_and_xor __sync_fetch_and_nand";

pub fn runtime_functions() -> Vec<String> {
    let mut names: Vec<String> = RUNTIME.split_whitespace().map(String::from).collect();
    for function in MATH.split_whitespace() {
        names.extend(["", "f", "l", "f128"].map(|suffix| format!("{function}{suffix}")));
    }
    for function in ATOMICS.split_whitespace() {
        names.extend([1, 2, 4, 8, 16].map(|size| format!("{function}_{size}")));
    }
    for helper in ARM_FLOAT_HELPERS.split_whitespace() {
        names.extend(["f", "d"].map(|letter| format!("__aeabi_{}", helper.replace('#', letter))));
    }
    for mode in INTEGER_MODES {
        names.extend(INTEGER_HELPERS.split_whitespace().map(|helper| helper.replace('#', mode)));
    }
    for (position, mode) in FLOAT_MODES.into_iter().enumerate() {
        names.extend(FLOAT_HELPERS.split_whitespace().map(|helper| helper.replace('#', mode)));
        for wider in &FLOAT_MODES[position + 1..] {
            names.extend([format!("__extend{mode}{wider}2"), format!("__trunc{wider}{mode}2")]);
        }
        for integer in INTEGER_MODES {
            names.extend(["__fix", "__fixuns"].map(|stem| format!("{stem}{mode}{integer}")));
            names.extend(["__float", "__floatun"].map(|stem| format!("{stem}{integer}{mode}")));
        }
    }
    names
}

pub fn is_runtime_function(name: &[u8]) -> bool {
    static NAMES: LazyLock<FxHashSet<Vec<u8>>> =
        LazyLock::new(|| runtime_functions().into_iter().map(Vec::from).collect());
    NAMES.contains(name)
}

#[cfg(test)]
mod tests {
    #[test]
    fn families_expand_to_the_names_that_llvm_calls() {
        let names = super::runtime_functions();
        for name in ["__udivti3", "__truncdfhf2", "__extendhfsf2", "__floatuntidf", "powf", "__atomic_load_16"] {
            assert!(names.iter().any(|known| known == name), "{name}");
        }
    }
}
