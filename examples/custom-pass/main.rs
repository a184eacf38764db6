//! A linker with one more pass: the programs that it links print the name of each function that they enter.
//!
//!     cargo build --release --example custom-pass
//!     clang -O2 -flto --ld-path=target/release/examples/custom-pass a.c b.c -o app

use ingot_linker::bitcode::ir::{
    Attr, BlockId, Call, ConstKind, Function, Global, GlobalId, GlobalKind, Linkage, Name, Op, Slot, Type, TypeId,
    Variable,
};
use ingot_linker::diagnostics::Result;
use ingot_linker::lto::{Pass, Program, Session};
use std::collections::HashMap;
use std::process::ExitCode;

fn main() -> ExitCode {
    // Before the first pass, nothing has been inlined across files, or been found free of side effects by the link.
    ingot_linker::link::run_with(std::env::args_os().skip(1), |config| {
        config.pipeline_mut().insert_before("globaldce", TraceCalls)
    })
}

struct TraceCalls;

impl Pass for TraceCalls {
    fn name(&self) -> &'static str {
        "trace-calls"
    }

    fn run(&self, program: &mut Program<'_>, session: &mut Session<'_>) -> Result<()> {
        let context = program.context;
        let functions = program.functions();
        let Some(&first) = functions.first() else { return Ok(()) };
        // Globals are added on one thread; functions are then changed on all.
        let signature = context.function_type(TypeId::I32, &[TypeId::PTR]);
        let declaration = Global::new(context.name("puts"), signature, GlobalKind::Function(Function::default()));
        let puts = program.find("puts").unwrap_or_else(|| program.add(declaration, first));
        let messages: HashMap<GlobalId, GlobalId> =
            functions.iter().map(|&id| (id, add_message(program, id))).collect();
        let traced = session.update(program, &functions, |program, id| {
            let mut function = program[id].clone();
            function.attributes = context.without_attributes(function.attributes, Slot::Function, &[Attr::Memory]);
            let body = function.body_mut()?;
            let operands = [puts, messages[&id]].map(|global| program.address(global).into());
            let call = body.create(Op::Call(Call::plain(signature)), TypeId::I32, &operands, None);
            body[BlockId::ENTRY].insts.insert(0, call);
            Some((function, ()))
        });
        session.reporter.count("functions traced", traced.len());
        Ok(())
    }
}

fn add_message(program: &mut Program<'_>, function: GlobalId) -> GlobalId {
    let context = program.context;
    let text = format!("enter {}\0", program.display_name(function));
    let ty = context.intern_type(Type::Array { length: text.len() as u64, element: TypeId::I8 });
    let initializer = Some(context.intern_constant(ty, ConstKind::Data(text.into_bytes().into())));
    let variable = GlobalKind::Variable(Variable { initializer, constant: true, ..Variable::default() });
    program.add(Global { linkage: Linkage::Private, ..Global::new(Name::EMPTY, ty, variable) }, function)
}
