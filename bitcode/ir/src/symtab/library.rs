//! The names of the library functions whose meaning LLVM knows.

use rustc_hash::FxHashSet;
use std::sync::LazyLock;

const ALLOCATION: &str = "
    aligned_alloc calloc free malloc memalign posix_memalign pvalloc realloc reallocarray reallocf valloc strdup strndup
    vec_calloc vec_free vec_malloc vec_realloc __kmpc_alloc_shared __kmpc_free_shared";

const MEMORY: &str = "
    bcmp bcopy bzero memccpy memchr memcmp memcpy memmove mempcpy memrchr memset
    memset_pattern4 memset_pattern8 memset_pattern16 __atomic_load __atomic_store";

const STRINGS: &str = "
    stpcpy stpncpy strcasecmp strcat strchr strcmp strcoll strcpy strcspn strlcat strlcpy strlen strncasecmp
    strncat strncmp strncpy strnlen strpbrk strrchr strspn strstr strtok strtok_r strxfrm wcslen
    atof atoi atol atoll strtod strtof strtol strtold strtoll strtoul strtoull isascii isdigit toascii";

const STREAMS: &str = "
    clearerr ctermid fclose fdopen feof ferror fflush fgetc fgetpos fgets fileno flockfile fopen fputc fputs fread fseek
    fseeko fsetpos ftell ftello ftrylockfile funlockfile fwrite getc getchar gets pclose perror popen putc putchar puts
    rewind setbuf setvbuf tmpfile ungetc _IO_getc _IO_putc
    printf fprintf sprintf snprintf vprintf vfprintf vsprintf vsnprintf iprintf fiprintf siprintf
    scanf fscanf sscanf vscanf vfscanf vsscanf";

const SYSTEM: &str = "
    abort atexit exit _Exit access chmod chown closedir execl execle execlp execv execvP execve execvp execvpe fork fstat
    fstatvfs getenv getitimer getlogin_r getpwnam gettimeofday lchown lstat mkdir mktime open opendir pread pwrite qsort
    read readlink realpath remove rename rmdir setitimer stat statvfs system times uname unlink unsetenv utime utimes
    write abs labs llabs ffs ffsl ffsll fls flsl flsll htonl htons ntohl ntohs __nvvm_reflect __sincospi_stret
    __sincospif_stret __cxa_atexit __cxa_throw __cxa_guard_abort __cxa_guard_acquire __cxa_guard_release _ZSt9terminatev";

/// Each also has an `f` and an `l` form.
const MATH: &str = "
    acos acosh asin asinh atan atan2 atanh cabs cbrt ceil copysign cos cosh cospi erf exp exp10 exp2 expm1 fabs fdim floor
    fmax fmaximum_num fmin fminimum_num fmod frexp hypot ilogb ldexp log log10 log1p log2 logb modf nan nearbyint
    nextafter nexttoward pow remainder remquo rint round roundeven scalbln scalbn sin sincos sinh sinpi sqrt tan tanh
    tgamma trunc";

/// The families of `operator new` and `operator delete`.
const OPERATORS: [&str; 5] = ["_Znw", "_Zna", "_ZdlPv", "_ZdaPv", "__size_returning_new"];

/// What C libraries put round a name for their own variants of a function.
const PREFIXES: [&str; 3] = ["__isoc99_", "__small_", "__"];
const SUFFIXES: [&str; 4] = ["_chk", "_finite", "_unlocked", "64"];

/// It errs towards yes, for variants that no library has.
pub fn is_library_function(name: &[u8]) -> bool {
    static NAMES: LazyLock<FxHashSet<Vec<u8>>> = LazyLock::new(|| {
        let plain = [ALLOCATION, MEMORY, STRINGS, STREAMS, SYSTEM]
            .into_iter()
            .flat_map(str::split_whitespace)
            .map(String::from);
        let math = MATH.split_whitespace().flat_map(|name| ["", "f", "l"].map(|suffix| format!("{name}{suffix}")));
        plain.chain(math).map(Vec::from).collect()
    });
    let stem = PREFIXES.iter().find_map(|prefix| name.strip_prefix(prefix.as_bytes())).unwrap_or(name);
    let stem = SUFFIXES.iter().find_map(|suffix| stem.strip_suffix(suffix.as_bytes())).unwrap_or(stem);
    NAMES.contains(name) || NAMES.contains(stem) || is_operator(name)
}

/// Whether a function allocates or frees. In a library, these call each other.
pub fn is_allocation_function(name: &[u8]) -> bool {
    is_operator(name) || ALLOCATION.split_whitespace().any(|known| known.as_bytes() == name)
}

fn is_operator(name: &[u8]) -> bool {
    OPERATORS.iter().any(|family| name.starts_with(family.as_bytes()))
}

#[cfg(test)]
mod tests {
    use super::is_library_function;

    #[test]
    fn every_name_that_llvm_knows_is_here() {
        let arguments = ["--dump-tli", "--triple=x86_64-unknown-linux-gnu"];
        let listing = std::process::Command::new("llvm-tli-checker-22").args(arguments).output().unwrap().stdout;
        let listing = String::from_utf8(listing).unwrap();
        let lines = listing.lines().filter_map(|line| line.split_once("available: "));
        let names = lines.map(|(_, name)| name.split(' ').next().unwrap().trim_matches('\''));
        // The others are Microsoft's.
        let names: Vec<&str> = names.filter(|name| !name.starts_with('?')).collect();
        assert!(names.len() > 500);
        let missing: Vec<_> = names.into_iter().filter(|name| !is_library_function(name.as_bytes())).collect();
        assert_eq!(missing, [""; 0]);
        assert!(!is_library_function(b"main"));
    }
}
