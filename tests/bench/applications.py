"""The large programs on which links are timed."""

from cargo_builds import CargoWorkload
from clang_builds import PROGRAMS, ClangWorkload
from sources import crate


def lua() -> ClangWorkload:
    root = crate("lua-src", "551.1.1") / "lua-5.4.9"
    return ClangWorkload(
        "lua_main.c", sorted(root.glob("*.c")), [f"-I{root}", "-DLUA_USE_POSIX"], [str(PROGRAMS / "work.lua")]
    )


def zstd() -> ClangWorkload:
    root = crate("zstd-sys", "2.2.1") / "zstd/lib"
    parts = ["common", "compress", "decompress", "dictBuilder"]
    return ClangWorkload("zstd_main.c", sorted(f for p in parts for f in (root / p).glob("*.[cS]")), [f"-I{root}"])


def sqlite() -> ClangWorkload:
    root = crate("libsqlite3-sys", "0.41.0") / "sqlite3"
    return ClangWorkload(
        "sqlite_main.c", [root / "sqlite3.c"], [f"-I{root}", "-DSQLITE_ENABLE_FTS5", "-DSQLITE_ENABLE_RTREE"]
    )


def luau() -> ClangWorkload:
    root = crate("luau0-src", "0.23.0") / "luau"
    parts = ["Ast", "Bytecode", "CodeGen", "Common", "Compiler", "VM"]
    flags = ["-std=c++17", "-DNDEBUG", f"-I{root}/VM/src"] + [f"-I{root}/{p}/include" for p in parts]
    return ClangWorkload(
        "luau_main.cpp",
        sorted(f for p in parts for f in (root / p / "src").glob("*.cpp")),
        flags,
        [str(PROGRAMS / "work.lua")],
    )


def rocksdb() -> ClangWorkload:
    top = crate("librocksdb-sys", "0.19.0")
    root = top / "rocksdb"
    names = [n for n in (top / "rocksdb_lib_sources.txt").read_text().split() if n != "util/build_version.cc"]
    defines = [
        "NDEBUG",
        "OS_LINUX",
        "ROCKSDB_PLATFORM_POSIX",
        "ROCKSDB_LIB_IO_POSIX",
        "HAVE_ALIGNED_NEW",
        "HAVE_UINT128_EXTENSION",
    ]
    flags = ["-std=c++20", f"-I{root}", f"-I{root}/include"] + [f"-D{d}" for d in defines]
    return ClangWorkload("rocksdb_main.cpp", [root / n for n in names] + [top / "build_version.cc"], flags, ["db"])


def ripgrep() -> CargoWorkload:
    haystack = crate("librocksdb-sys", "0.19.0") / "rocksdb"
    search = ["-j1", "--sort=path", "-uc", r"\w+\s+\w+\(\w*\)", *[str(haystack)] * 8]
    return CargoWorkload(crate("ripgrep", "15.2.0"), "rg", run=search)
