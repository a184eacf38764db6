//! A fuzz target for each kind of input. One may refuse its bytes, but must not panic, hang or exhaust memory.

mod bench;

pub use bench::Bench;

use ingot_bitcode::ir::{Context, Module};
use ingot_bitcode::symtab::SymbolTable;
use ingot_bitcode::{read, text, verify, write};
use ingot_diagnostics::{Diagnostic, Reporter, Result};
use ingot_elf::ElfOptimizer;
use ingot_linker_common::Optimizer;
use ingot_lto_interface::{Object, OutputKind, Request};
use ingot_retarget::Container;

/// Says whether it accepts the bytes.
pub type Target = fn(&Bench, &[u8]) -> bool;

/// `tests/fuzz/seeds` makes a folder of sound inputs for each of these names.
pub const TARGETS: &[(&str, Target)] = &[
    ("bitcode", bitcode),
    ("ir-text", ir_text),
    ("optimizer", |bench, _| bench.link("-shared INPUT")),
    ("archive", archive),
    ("elf", elf),
    ("macho", macho),
    ("tbd", |bench, _| bench.link("-arch arm64 -macos_version_min 13 -dylib -reexport_library INPUT")),
    ("linker-script", |bench, _| bench.link("OBJECT -T INPUT --unresolved-symbols=ignore-all -Map MAP")),
    ("version-script", version_script),
    ("response-file", response_file),
    ("offload", |bench, _| bench.link("-shared --no-cubin INPUT")),
    ("fatbin", |bench, _| ingot_offload::run(bench.words("bundle list INPUT")).is_ok()),
    ("stored-bitcode", stored_bitcode),
    ("cache-entry", |_, bytes| ingot_driver::decode_cache_entry(bytes)),
];

fn bitcode(_: &Bench, bytes: &[u8]) -> bool {
    let context = Context::default();
    let is_sound = |outline| read::read_module(&context, outline).is_ok_and(|module| save(&context, &module));
    let file = read::File::read(bytes);
    SymbolTable::read(bytes).is_ok() & file.as_ref().is_ok_and(|file| file.modules.iter().all(is_sound))
}

fn ir_text(_: &Bench, bytes: &[u8]) -> bool {
    let context = Context::default();
    let module = text::parse(&context, bytes, &text::Defaults::default()).map_err(|error| error.to_string());
    module.is_ok_and(|module| save(&context, &module))
}

/// What the verifier accepts, the writer and the printer must be able to handle.
fn save(context: &Context, module: &Module) -> bool {
    let both_forms = |()| (write::write_module(context, module), text::print_module(context, module));
    std::hint::black_box(verify::verify_module(context, module).map(both_forms)).is_ok()
}

fn archive(bench: &Bench, _: &[u8]) -> bool {
    let tools = ["nm -sC INPUT", "ar tv INPUT"].map(|command| ingot_archiver::run(bench.words(command)).is_ok());
    bench.link("-shared --whole-archive INPUT") | tools.contains(&true)
}

/// The length chooses the command, so that one corpus tries them all.
fn elf(bench: &Bench, bytes: &[u8]) -> bool {
    let options = [
        "-shared --eh-frame-hdr",
        "-shared --gc-sections --icf=all --pack-dyn-relocs=relr -Map MAP",
        "-pie -z undefs --icf=safe --emit-relocs",
        "--unresolved-symbols=ignore-all --eh-frame-hdr --build-id",
    ];
    bench.link(&format!("INPUT {}", options[bytes.len() % options.len()])) | bench.link("-r INPUT")
}

fn macho(bench: &Bench, _: &[u8]) -> bool {
    let link = |target| bench.link(&format!("{target} -dylib INPUT -undefined dynamic_lookup -map MAP"));
    link("-arch arm64 -macos_version_min 13") || link("-arch x86_64 -macos_version_min 11")
}

fn version_script(bench: &Bench, _: &[u8]) -> bool {
    bench.link("-shared OBJECT --version-script INPUT") || bench.link("-shared OBJECT --dynamic-list INPUT")
}

/// These options could name any file as an output, so they are only parsed.
fn response_file(bench: &Bench, _: &[u8]) -> bool {
    ingot_elf::Options::parse(bench.words("@INPUT")).is_ok()
        | ingot_macho::Options::parse(bench.words("@INPUT")).is_ok()
}

/// A checksum guards the payload, so the bytes also stand for a payload with a forged one.
fn stored_bitcode(bench: &Bench, bytes: &[u8]) -> bool {
    let forged = || Container { payload: bytes.to_vec(), ..Container::default() };
    let container = Container::from_bytes(bytes).unwrap_or_else(|_| forged());
    let Some(snapshot) = container.snapshot() else { return false };
    // A version 1 container is stripped when it is read.
    let _ = Container::new(container.header, &snapshot);
    let _ = snapshot.link(&bench.output(), &[], &NoOptimizer, &Reporter::default());
    true
}

struct NoOptimizer;

impl ElfOptimizer for NoOptimizer {}

impl Optimizer for NoOptimizer {
    fn compile(&self, _: &Request<'_>, _: OutputKind) -> Result<Vec<Object>> {
        Err(Diagnostic::new("the target `optimizer` takes it from here").into())
    }
}
