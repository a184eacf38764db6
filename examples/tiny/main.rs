//! A compiler for a tiny language, on Ingot's IR builder. Its objects link with C, and are inlined into it.
//!
//!     cargo run --release --example tiny -- examples/tiny/numbers.tiny numbers.o
//!     ingot cc -O2 examples/tiny/main.c numbers.o -o numbers

mod compile;
mod syntax;

use ingot_linker::bitcode::ir::Context;
use ingot_linker::bitcode::write::write_module;
use std::error::Error;
use std::process::ExitCode;

fn main() -> ExitCode {
    let arguments: Vec<String> = std::env::args().skip(1).collect();
    if let Err(error) = run(&arguments) {
        eprintln!("tiny: {error}");
        return ExitCode::FAILURE;
    }
    ExitCode::SUCCESS
}

fn run(arguments: &[String]) -> Result<(), Box<dyn Error>> {
    let [source, object] = arguments else { return Err("usage: tiny SOURCE OBJECT".into()) };
    let text = std::fs::read_to_string(source)?;
    let context = Context::default();
    let module = compile::compile(&context, source, &syntax::parse(&text)?)?;
    Ok(std::fs::write(object, write_module(&context, &module))?)
}
