//! What a pass outside Ingot may do through `program[id]`, one step at a time.

use ingot_bitcode::ir::{
    BinaryOp, BlockId, Body, Call, Context, Flags, Function, Global, GlobalKind, Op, TypeId, Value,
};
use ingot_bitcode::text::{self, Defaults};
use ingot_diagnostics::Reporter;
use ingot_passes::{Config, Pipeline, Program, Session, Standalone};

fn identity_function(context: &Context) -> Program<'_> {
    let defaults = Defaults { source_filename: b"test", triple: "", data_layout: "" };
    let module = text::parse(context, b"define i32 @f(i32 %x) { ret i32 %x }", &defaults).unwrap();
    Standalone::new(context, module).program
}

fn run(passes: &str, program: &mut Program<'_>) {
    let config = Config::default();
    let reporter = Reporter::default();
    let mut session = Session::new(&config, &reporter);
    for pass in Pipeline::parse(passes).unwrap().passes() {
        session.run_pass(pass, program).unwrap();
    }
}

#[test]
fn a_function_can_be_added_first_and_built_afterwards() {
    let context = Context::default();
    let mut program = identity_function(&context);
    let signature = context.function_type(TypeId::VOID, &[]);
    let function = Function { body: Some(Body::new(&[]).into()), ..Function::default() };
    let global = Global::new(context.name("g"), signature, GlobalKind::Function(function));
    let g = program.add(global, program.find("f").unwrap());

    let body = program[g].body_mut().unwrap();
    let entry = body.add_block();
    let call = body.push(entry, Op::Call(Call::plain(signature)), TypeId::VOID, &[], None);
    let callee = program.address(g).into();
    program[g].body_mut().unwrap().set_operands(call, &[callee]);
    program[g].body_mut().unwrap().push(entry, Op::Ret, TypeId::VOID, &[], None);

    run("verify", &mut program);
    assert_eq!(program.callee(program[g].body().unwrap(), call), Some(g));
}

#[test]
fn a_body_that_was_changed_in_place_is_simplified_again() {
    let context = Context::default();
    let mut program = identity_function(&context);
    let f = program.find("f").unwrap();
    run("simplify", &mut program);

    let body = program[f].body_mut().unwrap();
    let unused = body.create(Op::Binary(BinaryOp::Add, Flags::NONE), TypeId::I32, &[Value::Argument(0); 2], None);
    body[BlockId::ENTRY].insts.insert(0, unused);

    run("simplify", &mut program);
    assert_eq!(program[f].body().unwrap().inst_ids().count(), 1);
}

/// A copy for each change would make such a pass quadratic.
#[test]
fn a_run_of_changes_copies_the_body_once() {
    let context = Context::default();
    let mut program = identity_function(&context);
    let f = program.find("f").unwrap();
    let first = std::ptr::from_mut(program[f].body_mut().unwrap());
    let second = std::ptr::from_mut(program[f].body_mut().unwrap());
    assert_eq!(first, second);
}
