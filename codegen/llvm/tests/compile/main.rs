//! Compiles small modules with both the system's libLLVM and the Rust toolchain's, and inspects the objects.

mod failures;
mod loading;
mod sections;
mod settings;

use ingot_llvm::{Invocation, Llvm};
use object::read::elf::ElfFile64;
use object::{Endianness, Object, ObjectSection};
use std::io::Write;
use std::path::Path;
use std::process::{Command, Stdio};
use std::sync::LazyLock;

type Elf<'a> = ElfFile64<'a, Endianness>;

static LIBRARIES: LazyLock<[Llvm; 2]> = LazyLock::new(|| {
    let sysroot = String::from_utf8(pipe("rustc", &["--print", "sysroot"], b"")).unwrap();
    let entries = Path::new(sysroot.trim()).join("lib").read_dir().unwrap();
    let rust = entries.map(|entry| entry.unwrap().path()).find(|path| path.to_string_lossy().contains("libLLVM.so."));
    [Llvm::load(None, 22, &[]).unwrap(), Llvm::load(Some(&rust.unwrap()), 22, &[]).unwrap()]
});

fn pipe(program: &str, arguments: &[&str], input: &[u8]) -> Vec<u8> {
    let child = Command::new(program).args(arguments).stdin(Stdio::piped()).stdout(Stdio::piped()).spawn();
    let mut child = child.unwrap_or_else(|error| panic!("cannot run {program}: {error}"));
    child.stdin.take().unwrap().write_all(input).unwrap();
    let output = child.wait_with_output().unwrap();
    assert!(output.status.success(), "{program} failed");
    output.stdout
}

fn assemble_for(triple: &str, ir: &str) -> Vec<u8> {
    pipe("llvm-as-22", &["-disable-verify"], format!("target triple = \"{triple}\"\n{ir}").as_bytes())
}

fn assemble(ir: &str) -> Vec<u8> {
    assemble_for("x86_64-unknown-linux-gnu", ir)
}

fn job(bitcode: &[u8]) -> Invocation<'_> {
    Invocation { name: "sample.bc", bitcode, verify: true, ..Invocation::default() }
}

/// Runs `check` on what each library makes of the module.
fn inspect(bitcode: &[u8], check: impl Fn(&Elf)) {
    for llvm in &*LIBRARIES {
        let compiled = llvm.compile(&job(bitcode)).unwrap();
        assert_eq!(compiled.warnings, []);
        check(&Elf::parse(&*compiled.object).unwrap());
    }
}

fn section_names<'a>(elf: &'a Elf) -> Vec<&'a str> {
    elf.sections().map(|section| section.name().unwrap()).collect()
}
