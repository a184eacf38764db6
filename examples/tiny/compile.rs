//! From expressions to IR.

use crate::syntax::{Expression, Function};
use ingot_linker::bitcode::build::{Func, FunctionBuilder, Int, ModuleBuilder, Ty, Val};
use ingot_linker::bitcode::ir::{BinaryOp, CastOp, Context, Module, Predicate};
use std::collections::HashMap;

pub fn compile(context: &Context, source: &str, functions: &[Function<'_>]) -> Result<Module, String> {
    let mut module = ModuleBuilder::for_host(context, source);
    let mut known = HashMap::new();
    for function in functions {
        known.insert(function.name, declare(&mut module, function.name, function.parameters.len()));
    }
    for function in functions {
        let mut compiler = Compiler { code: module.define(known[function.name]), function, known: &mut known };
        let result = compiler.expression(&function.body)?;
        compiler.code.ret(result);
        compiler.code.finish();
    }
    module.finish().map_err(|fault| fault.to_string())
}

fn declare(module: &mut ModuleBuilder<'_>, name: &str, parameters: usize) -> Func<Int> {
    module.declare(name, Ty::I64, &vec![Ty::I64.erase(); parameters])
}

struct Compiler<'a, 'm, 'c> {
    code: FunctionBuilder<'m, 'c, Int>,
    function: &'m Function<'a>,
    known: &'m mut HashMap<&'a str, Func<Int>>,
}

impl<'a> Compiler<'a, '_, '_> {
    fn expression(&mut self, expression: &Expression<'a>) -> Result<Val<Int>, String> {
        Ok(match expression {
            Expression::Number(number) => self.code.int(Ty::I64, *number),
            Expression::Parameter(name) => {
                let index = self.function.parameters.iter().position(|parameter| parameter == name);
                let value = index.and_then(|index| self.code.parameter(index));
                value.ok_or_else(|| format!("{} has no parameter {name}", self.function.name))?
            }
            Expression::Call(name, arguments) => {
                let values = arguments.iter().map(|argument| self.expression(argument).map(Val::erase));
                let values = values.collect::<Result<Vec<_>, _>>()?;
                // What the file does not define is for the linker to find, in C for example.
                let callee = self.known.entry(name).or_insert_with(|| declare(self.code.module(), name, values.len()));
                self.code.call(*callee, &values)
            }
            Expression::Binary(operator, operands) => {
                let left = self.expression(&operands[0])?;
                let right = self.expression(&operands[1])?;
                self.binary(operator, left, right)
            }
            Expression::If(parts) => self.choice(parts)?,
        })
    }

    fn binary(&mut self, operator: &str, left: Val<Int>, right: Val<Int>) -> Val<Int> {
        let op = match operator {
            "+" => BinaryOp::Add,
            "-" => BinaryOp::Sub,
            "*" => BinaryOp::Mul,
            "/" => BinaryOp::SDiv,
            "%" => BinaryOp::SRem,
            _ => {
                let predicate = if operator == "<" { Predicate::SLt } else { Predicate::Eq };
                let holds = self.code.compare(predicate, left, right);
                return self.code.cast(CastOp::ZExt, holds, Ty::I64);
            }
        };
        self.code.int_op(op, left, right)
    }

    fn choice(&mut self, [condition, yes, no]: &[Expression<'a>; 3]) -> Result<Val<Int>, String> {
        let condition = self.expression(condition)?;
        let zero = self.code.int(Ty::I64, 0);
        let holds = self.code.compare(Predicate::Ne, condition, zero);
        let then = self.code.add_block();
        let otherwise = self.code.add_block();
        let join = self.code.add_block();
        self.code.branch(holds, then, otherwise);
        let mut results = Vec::new();
        for (block, arm) in [(then, yes), (otherwise, no)] {
            self.code.switch_to(block);
            let value = self.expression(arm)?;
            results.push((value, self.code.current_block()));
            self.code.jump(join);
        }
        self.code.switch_to(join);
        Ok(self.code.phi(Ty::I64, &results))
    }
}
