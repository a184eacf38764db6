"""The C and C++ libraries of the run-time suite: which files to compile, and what their own builds would generate."""

from pathlib import Path

from clang_builds import ClangWorkload
from sources import debian


def files(folder: Path, suffix: str, stems: str) -> list[Path]:
    return [folder / (stem + suffix) for stem in stems.split()]


def generate(path: Path, text: str) -> Path:
    """Leaves a file that is right alone, so that its objects stay fresh."""
    if not path.exists() or path.read_text() != text:
        path.write_text(text)
    return path


def bzip2() -> ClangWorkload:
    root = debian("bzip2", "1.0.8")
    library = files(root, ".c", "blocksort bzlib compress crctable decompress huffman randtable")
    return ClangWorkload("c/bzip2.c", library, [f"-I{root}"])


def avl() -> ClangWorkload:
    root = debian("libavl", "0.3.5")
    return ClangWorkload("c/avl.c", [root / "avl.c"], [f"-I{root}"])


def mbedtls() -> ClangWorkload:
    root = debian("mbedtls", "2.28.3")
    hashes = "md5 ripemd160 sha1 sha256 sha512"
    defines = "".join(f"#define MBEDTLS_{module.upper()}_C\n" for module in ["md", *hashes.split()])
    generate(root / "include/hashes_only.h", defines)
    library = files(root / "library", ".c", f"md platform_util {hashes}")
    return ClangWorkload("c/mbedtls.c", library, [f"-I{root}/include", '-DMBEDTLS_CONFIG_FILE="hashes_only.h"'])


def mujs() -> ClangWorkload:
    root = debian("mujs", "1.3.2")
    return ClangWorkload("c/mujs.c", [*sorted(root.glob("js*.c")), *files(root, ".c", "regexp utf")], [f"-I{root}"])


def csparse() -> ClangWorkload:
    root = debian("suitesparse", "5.12.0+dfsg") / "CSparse"
    return ClangWorkload("c/csparse.c", sorted(root.glob("Source/*.c")), [f"-I{root}/Include"])


def gsl(main: str, folder: str, stems: str) -> ClangWorkload:
    root = debian("gsl", "2.7.1+dfsg")
    macros = ["HAVE_INLINE 1", "GSL_RANGE_CHECK 0", "GSL_COERCE_DBL(x) (x)", "RETURN_IF_NULL(x) if (!x) return"]
    generate(root / "config.h", "".join(f"#define {macro}\n" for macro in macros))
    for header in [*root.glob("gsl_*.h"), *root.glob("*/gsl_*.h")]:
        link = root / "gsl" / header.name
        if not link.exists():
            link.symlink_to(".." / header.relative_to(root))
    library = files(root / folder, ".c", stems) + files(root / "err", ".c", "error stream")
    return ClangWorkload(main, library, [f"-I{root}"])


def gsl_blas() -> ClangWorkload:
    routines = "daxpy ddot dgbmv dgemm dgemv dger dnrm2 drot dscal dsymv dsyrk dtrsm dtrsv idamax saxpy sgemm zgemm"
    return gsl("c/gsl_blas.c", "cblas", f"{routines} xerbla")


def gsl_ode() -> ClangWorkload:
    return gsl("c/gsl_ode.c", "ode-initval2", "control cscal cstd driver evolve rk4 rk8pd rkck rkf45 step")


def gsl_tridiag() -> ClangWorkload:
    return gsl("c/gsl_tridiag.c", "linalg", "tridiag")


def kissfft() -> ClangWorkload:
    root = debian("kissfft", "131.1.0")
    return ClangWorkload("c/kissfft.c", files(root, ".c", "kiss_fft kiss_fftnd kiss_fftr"), [f"-I{root}"])


def speexdsp() -> ClangWorkload:
    root = debian("speexdsp", "1.2.1")
    types = "".join(f"typedef {name} spx_{name};\n" for name in ("int16_t", "uint16_t", "int32_t", "uint32_t"))
    generate(root / "include/speex/speexdsp_config_types.h", f"#include <stdint.h>\n{types}")
    library = files(root / "libspeexdsp", ".c", "fftwrap filterbank mdf preprocess resample smallft")
    flags = [f"-I{root}/include", "-DFLOATING_POINT", "-DUSE_SMALLFT", "-DEXPORT="]
    return ClangWorkload("c/speexdsp.c", library, flags)


def stb_resize() -> ClangWorkload:
    root = debian("libstb", "0.0~git20220908.8b5f1f3+ds")
    text = '#define STB_IMAGE_RESIZE_IMPLEMENTATION\n#include "stb_image_resize.h"\n'
    return ClangWorkload("c/stb_resize.c", [generate(root / "stb_image_resize.c", text)], [f"-I{root}", "-DNDEBUG"])


def libyaml() -> ClangWorkload:
    root = debian("libyaml", "0.2.5")
    version = {"MAJOR": 0, "MINOR": 2, "PATCH": 5, "STRING": '"0.2.5"'}
    flags = [f"-I{root}/include", *(f"-DYAML_VERSION_{part}={value}" for part, value in version.items())]
    return ClangWorkload("c/libyaml.c", sorted(root.glob("src/*.c")), flags)


def tommath() -> ClangWorkload:
    root = debian("libtommath", "1.2.0")
    return ClangWorkload("c/tommath.c", sorted(root.glob("bn_*.c")), [f"-I{root}"])


def clipper() -> ClangWorkload:
    root = debian("libpolyclipping", "6.4.2") / "cpp"
    return ClangWorkload("cpp/clipper.cpp", [root / "clipper.cpp"], [f"-I{root}"])


def jsoncpp() -> ClangWorkload:
    root = debian("libjsoncpp", "1.9.5")
    return ClangWorkload("cpp/jsoncpp.cpp", sorted(root.glob("src/lib_json/*.cpp")), [f"-I{root}/include", "-DNDEBUG"])


def minisat() -> ClangWorkload:
    root = debian("minisat2", "2.2.1")
    # Clang rejects a default argument in the friend declaration, so it moves to the definition.
    header = root / "minisat/core/SolverTypes.h"
    text = header.read_text().replace("friend Lit mkLit(Var var, bool sign = false)", "friend Lit mkLit(Var, bool)")
    generate(header, text.replace("(Var var, bool sign) {", "(Var var, bool sign = false) {"))
    library = files(root / "minisat", ".cc", "core/Solver simp/SimpSolver utils/Options utils/System")
    return ClangWorkload("cpp/minisat.cpp", library, [f"-I{root}", "-std=c++98", "-DNDEBUG"])


def muparser() -> ClangWorkload:
    root = debian("muparser", "2.3.3")
    stems = "muParser muParserBase muParserBytecode muParserCallback muParserError muParserTokenReader"
    flags = [f"-I{root}/include", "-std=c++11", "-DNDEBUG"]
    return ClangWorkload("cpp/muparser.cpp", files(root / "src", ".cpp", stems), flags)


def soundtouch() -> ClangWorkload:
    root = debian("soundtouch", "2.3.2+ds1")
    library = [file for file in sorted(root.glob("source/SoundTouch/*.cpp")) if "optimized" not in file.name]
    # Without its SSE intrinsics, the loops are the compiler's to vectorize.
    flags = [f"-I{root}/include", "-std=c++11", "-DNDEBUG", "-DSOUNDTOUCH_DISABLE_X86_OPTIMIZATIONS"]
    return ClangWorkload("cpp/soundtouch.cpp", library, flags)


def voro() -> ClangWorkload:
    root = debian("voro++", "0.5+revert-to-0.4.6+dfsg1") / "src"
    library = files(root, ".cc", "c_loops cell common container container_prd unitcell v_base v_compute")
    return ClangWorkload("cpp/voro.cpp", library, [f"-I{root}", "-std=c++98"])


def box2d() -> ClangWorkload:
    root = debian("box2d", "2.4.1")
    flags = [f"-I{root}/include", f"-I{root}/src", "-std=c++11", "-DNDEBUG"]
    return ClangWorkload("cpp/box2d.cpp", sorted(root.glob("src/*/*.cpp")), flags)


def tinyxml2() -> ClangWorkload:
    root = debian("tinyxml2", "9.0.0+dfsg")
    return ClangWorkload("cpp/tinyxml2.cpp", [root / "tinyxml2.cpp"], [f"-I{root}", "-DNDEBUG"])
