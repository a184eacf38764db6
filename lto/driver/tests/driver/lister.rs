//! A second code generator, whose "objects" list what it saw in the IR, and a link that uses it.

use ingot_bitcode::ir::Context;
use ingot_bitcode::symtab::{Resolution, SymbolTable};
use ingot_bitcode::{text, write};
use ingot_codegen::{CodeGenerator, Compiled, Identity, Job, Key, Partition, Prepared, Settings};
use ingot_diagnostics::{Diagnostic, Reporter, Result};
use ingot_driver::{Backend, Input, OutputKind, Request};
use std::fmt::Write;

use std::path::Path;
use std::sync::atomic::{AtomicUsize, Ordering};

const MAIN: &str = "
    declare i32 @twice(i32)
    declare i32 @fail(i32)
    define i32 @main(i32 %n) {
        %a = call i32 @twice(i32 %n)
        %b = call i32 @fail(i32 %a)
        ret i32 %b
    }";
pub const LIBRARY: &str = "
    declare i32 @getchar()
    define i32 @twice(i32 %x) {
        %y = shl i32 %x, 1
        ret i32 %y
    }
    define i32 @fail(i32 %x) cold noinline {
        %c = call i32 @getchar()
        %y = add i32 %c, %x
        ret i32 %y
    }";

struct Lister {
    settings: Settings,
    compiled: AtomicUsize,
}

impl CodeGenerator for Lister {
    fn identity(&self) -> std::result::Result<Identity, &'static str> {
        Ok(Identity { program: Key::of("lister"), options: Key::of(&self.settings) })
    }

    fn prepare(&self, partition: Partition<'_>) -> Prepared {
        let mut listing = String::new();
        for facts in &partition.functions {
            let (_, function) = &partition.globals[facts.position];
            let name = partition.context.text(function.name).escape_ascii();
            let body = function.body().unwrap();
            let calls = body.inst_ids().filter(|&id| body[id].op.call().is_some()).count();
            writeln!(listing, "{name}: {calls} call, modified {}, {:?}", facts.is_modified, facts.heat).unwrap();
        }
        Job { code: listing.into_bytes(), weight: partition.weight, ..Job::default() }.into()
    }

    fn prepare_unmodelled(&self, _: &[u8]) -> Result<Job> {
        Err(Diagnostic::new("the lister needs IR").into())
    }

    fn code_extension(&self) -> &'static str {
        "txt"
    }

    fn compile(&self, _: &str, job: &Job) -> Result<Compiled> {
        self.compiled.fetch_add(1, Ordering::Relaxed);
        let heading = format!("{:?} {:?}\n", self.settings.level, self.settings.relocation);
        Ok([heading.as_bytes(), &job.code].concat().into())
    }
}

fn assemble(source: &str) -> Vec<u8> {
    let context = Context::default();
    let source = format!("target triple = \"x86_64-unknown-linux-gnu\"\n{source}");
    let module = text::parse(&context, source.as_bytes(), &text::Defaults::default()).unwrap();
    write::write_module(&context, &module)
}

fn resolve(table: &SymbolTable<'_>, defined: &[&str]) -> Vec<Resolution> {
    let resolutions = table.symbols.iter().map(|symbol| Resolution {
        prevailing: defined.iter().any(|name| *name.as_bytes() == *symbol.name),
        final_definition: *symbol.name != *b"getchar",
        visible_to_native: *symbol.name == *b"main",
        ..Resolution::default()
    });
    resolutions.collect()
}

pub struct Linked {
    /// The objects, as one text.
    pub listing: String,
    pub jobs: usize,
    /// What `--time` would print.
    pub report: String,
}

pub fn link(folder: &Path, library: &str, options: &[&str]) -> Linked {
    let main = assemble(MAIN);
    let library = assemble(library);
    let main_table = &SymbolTable::read(&main).unwrap();
    let library_table = &SymbolTable::read(&library).unwrap();
    let main_resolutions = &resolve(main_table, &["main"]);
    let library_resolutions = &resolve(library_table, &["twice", "fail"]);
    let inputs = vec![
        Input { name: "main.o", bytes: &main, table: main_table, resolutions: main_resolutions, comdats_kept: &[] },
        Input {
            name: "lib.o",
            bytes: &library,
            table: library_table,
            resolutions: library_resolutions,
            comdats_kept: &[],
        },
    ];
    let request = Request { inputs, strip_debug: false, bounded_sections: &[], placements: &[] };

    let cache = format!("thinlto-cache-dir={}", folder.join("cache").display());
    // Any use of libLLVM would fail.
    let mut arguments = vec![cache, format!("llvm-library={}", folder.join("absent.so").display())];
    arguments.extend(options.iter().map(|&option| option.to_owned()));
    let reporter = Reporter::default();
    let backend = Backend::new(&arguments, &folder.join("app"), &reporter).unwrap();
    let lister = Lister { settings: backend.generator_settings(OutputKind::Executable), compiled: AtomicUsize::new(0) };
    let objects = backend.compile_with(&request, &lister).unwrap();
    let listing = objects.into_iter().map(|object| String::from_utf8(object.bytes).unwrap()).collect();
    Linked { listing, jobs: lister.compiled.into_inner(), report: reporter.time_report() }
}
