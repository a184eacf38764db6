//! A fuzz target for each kind of input. One may refuse its bytes, but must not panic, hang or exhaust memory.

mod harness;

pub use harness::{Harness, Target};

use ingot_bitcode::ir::{Context, Module};
use ingot_bitcode::symtab::SymbolTable;
use ingot_bitcode::{read, text, verify, write};
use ingot_diagnostics::{Diagnostic, Reporter, Result};
use ingot_elf::ElfOptimizer;
use ingot_linker_common::Optimizer;
use ingot_lto_interface::{Object, OutputKind, Request};
use ingot_retarget::Container;
use std::hint::black_box;

/// `tests/fuzz/seeds` makes a folder of sound inputs for each of these names.
pub const TARGETS: &[(&str, Target)] = &[
    ("bitcode", bitcode),
    ("ir-text", ir_text),
    ("optimizer", |harness, _| harness.link("-shared INPUT")),
    ("archive", archive),
    ("elf", elf),
    ("macho", macho),
    ("tbd", |harness, _| harness.link("-arch arm64 -macos_version_min 13 -dylib -reexport_library INPUT")),
    ("linker-script", |harness, _| harness.link("OBJECT -T INPUT --unresolved-symbols=ignore-all -Map MAP")),
    ("version-script", version_script),
    ("response-file", response_file),
    ("offload", |harness, _| harness.link("-shared --no-cubin INPUT")),
    ("fatbin", |harness, _| ingot_offload::run(harness.words("bundle list INPUT")).is_ok()),
    ("stored-bitcode", stored_bitcode),
    ("cache-entry", |_, bytes| ingot_driver::decode_cache_entry(bytes)),
];

fn bitcode(_: &Harness, bytes: &[u8]) -> bool {
    let context = Context::default();
    let file = read::File::read(bytes);
    let is_sound = |outline| read::read_module(&context, outline).is_ok_and(|module| save(&context, &module));
    let has_symbols = SymbolTable::read(bytes).is_ok();
    let has_sound_modules = file.as_ref().is_ok_and(|file| file.modules.iter().all(is_sound));
    has_symbols && has_sound_modules
}

fn ir_text(_: &Harness, bytes: &[u8]) -> bool {
    let context = Context::default();
    let module = text::parse(&context, bytes, &text::Defaults::default()).map_err(|error| error.to_string());
    module.is_ok_and(|module| save(&context, &module))
}

/// What the verifier accepts, the writer and the printer must be able to handle.
fn save(context: &Context, module: &Module) -> bool {
    if verify::verify_module(context, module).is_err() {
        return false;
    }
    black_box(write::write_module(context, module));
    black_box(text::print_module(context, module));
    true
}

fn archive(harness: &Harness, _: &[u8]) -> bool {
    let has_symbols = ingot_archiver::run(harness.words("nm -sC INPUT")).is_ok();
    let has_members = ingot_archiver::run(harness.words("ar tv INPUT")).is_ok();
    let links = harness.link("-shared --whole-archive INPUT");
    has_symbols || has_members || links
}

/// The length chooses the command, so that one corpus tries them all.
fn elf(harness: &Harness, bytes: &[u8]) -> bool {
    let options = [
        "-shared --eh-frame-hdr",
        "-shared --gc-sections --icf=all --pack-dyn-relocs=relr -Map MAP",
        "-pie -z undefs --icf=safe --emit-relocs",
        "--unresolved-symbols=ignore-all --eh-frame-hdr --build-id",
    ];
    let links = harness.link(&format!("INPUT {}", options[bytes.len() % options.len()]));
    let links_partially = harness.link("-r INPUT");
    links || links_partially
}

fn macho(harness: &Harness, _: &[u8]) -> bool {
    let link = |target| harness.link(&format!("{target} -dylib INPUT -undefined dynamic_lookup -map MAP"));
    link("-arch arm64 -macos_version_min 13") || link("-arch x86_64 -macos_version_min 11")
}

fn version_script(harness: &Harness, _: &[u8]) -> bool {
    harness.link("-shared OBJECT --version-script INPUT") || harness.link("-shared OBJECT --dynamic-list INPUT")
}

/// These options could name any file as an output, so they are only parsed.
fn response_file(harness: &Harness, _: &[u8]) -> bool {
    let suits_elf = ingot_elf::Options::parse(harness.words("@INPUT")).is_ok();
    let suits_macho = ingot_macho::Options::parse(harness.words("@INPUT")).is_ok();
    suits_elf || suits_macho
}

/// A checksum guards the payload, so the bytes also stand for a payload with a forged one.
fn stored_bitcode(harness: &Harness, bytes: &[u8]) -> bool {
    let forged = || Container { payload: bytes.to_vec(), ..Container::default() };
    let container = Container::from_bytes(bytes).unwrap_or_else(|_| forged());
    let Some(snapshot) = container.snapshot() else { return false };
    // A version 1 container is stripped when it is read.
    let _ = Container::new(container.header, &snapshot);
    let _ = snapshot.link(&harness.output(), &[], &NoOptimizer, &Reporter::default());
    true
}

struct NoOptimizer;

impl ElfOptimizer for NoOptimizer {}

impl Optimizer for NoOptimizer {
    fn compile(&self, _: &Request<'_>, _: OutputKind) -> Result<Vec<Object>> {
        Err(Diagnostic::new("the target `optimizer` takes it from here").into())
    }
}
