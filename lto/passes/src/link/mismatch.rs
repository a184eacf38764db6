//! Warns where one file declares a function or variable with a type that its definition cannot have.
//!
//! IR types are what is left of source types after the ABI has been applied, and compilers spell one ABI in several
//! ways. So the comparison is of what reaches the machine, and whatever a correct program can produce passes:
//! prototypes left empty, incomplete types, flexible arrays, and integers in place of pointers.

use super::declarations::is_abi_table;
use super::linker::Linker;
use crate::engine::{Interface, LazyGlobal, Origin, Program};
use ingot_bitcode::ir::{Attr, Context, Global, GlobalId, Slot, Type, TypeId};
use ingot_diagnostics::{Diagnostic, Reporter, demangle};
use rayon::prelude::*;
use std::mem::discriminant;

/// An aggregate with more members is passed in memory.
const MAX_MEMBERS: u64 = 16;

/// One register's worth of a value, with its width in bits.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Part {
    Integer(u64),
    Float(u64),
}

impl Linker<'_, '_> {
    /// One warning for each live global that is declared wrongly, naming all the files that do so.
    pub(super) fn warn_of_mismatches(&self, program: &Program<'_>, reporter: &Reporter) {
        let found = (0..self.units.len()).into_par_iter().flat_map_iter(|unit| self.mismatches_in(program, unit));
        let mut found: Vec<(GlobalId, String)> = found.collect();
        found.sort_by_key(|(id, _)| id.index());
        for declarations in found.chunk_by(|a, b| a.0 == b.0) {
            let id = declarations[0].0;
            let name = demangle(program.name(id));
            let definition = self.describe(program, "defined", program.origin(id).0, program.interface(id));
            reporter.warn(&Diagnostic {
                headline: format!("{name} is declared with a type that does not match its definition"),
                places: declarations.iter().map(|(_, place)| place.clone()).chain([definition]).collect(),
                remedy: Some(
                    "declare it in one header that all these files include, or pass --no-warn-mismatch".into(),
                ),
            });
        }
    }

    /// Each global that a unit declares wrongly, and how.
    fn mismatches_in(&self, program: &Program<'_>, unit: usize) -> Vec<(GlobalId, String)> {
        let mut found = Vec::new();
        // For CFI a compiler moves virtual tables to a second module, which declares functions without their types.
        if unit > 0 && self.units[unit - 1].input == self.units[unit].input {
            return found;
        }
        for ((index, record), &id) in (0..).zip(&self.units[unit].outline.globals).zip(&self.symbols.ids[unit]) {
            if !record.is_definition
                && let Some(description) = self.mismatch(program, id, (unit as u32, index))
            {
                found.push((id, description));
            }
        }
        found
    }

    fn mismatch(&self, program: &Program<'_>, id: GlobalId, place @ (unit, _): Origin) -> Option<String> {
        let definition = program.interface(id);
        let entry = &self.symbols.entries[id.index()];
        // The C++ ABI's own tables and thunks are declared with any type that is handy.
        if !program.facts(id).live
            || !entry.defined
            || entry.resolution.redefined
            || is_abi_table(program.context.text(definition.name))
        {
            return None;
        }
        let declaration = self.read_global(place).ok().filter(|it| it.value_type != definition.value_type)?;
        let producer = |unit: u32| &self.units[unit as usize].outline.producer;
        let comparison = Comparison { program, same_compiler: producer(unit) == producer(program.origin(id).0) };
        if comparison.agree(&declaration, definition) {
            return None;
        }
        Some(self.describe(program, "declared", unit, &declaration))
    }

    fn describe<B>(&self, program: &Program<'_>, verb: &str, unit: u32, global: &Global<B>) -> String {
        let file = self.request.inputs[self.units[unit as usize].input].name;
        format!("{verb} in {file} as {}", spell(program, global.value_type))
    }
}

struct Comparison<'a> {
    program: &'a Program<'a>,
    /// Two compilers may round the pieces of a struct to different widths.
    same_compiler: bool,
}

impl Comparison<'_> {
    fn agree(&self, declaration: &LazyGlobal, definition: &Interface) -> bool {
        let context = self.program.context;
        let declared = declaration.value_type;
        let defined = definition.value_type;
        match (context.signature(declared), context.signature(defined)) {
            // This is what clang writes, without attributes, where a parameter's type is incomplete.
            (Some((TypeId::VOID, [], false)), Some(_))
                if context.attributes(declaration.attributes, Slot::Function).all().is_empty() =>
            {
                true
            }
            // `int f();` says nothing about the parameters, but a result in memory shows as one.
            (Some((result, [] | [_], true)), Some((own_result, _, false))) if self.is_unprototyped(declaration) => {
                self.same(&[result], &[own_result])
            }
            (Some((result, parameters, variadic)), Some((own_result, own_parameters, own_variadic))) => {
                variadic == own_variadic && self.same(&[result], &[own_result]) && self.same(parameters, own_parameters)
            }
            (Some(_), None) => false,
            (None, _)
                if declared == TypeId::I8 && context.signature(defined).is_some()
                    || is_open_ended(context, declared) =>
            {
                true
            }
            (None, Some(_)) => false,
            (None, None) => {
                self.variables_agree(declared, defined)
                    || without_red_zone(context, defined).is_some_and(|own| self.variables_agree(declared, own))
            }
        }
    }

    fn variables_agree(&self, declared: TypeId, defined: TypeId) -> bool {
        let context = self.program.context;
        let is_scalar = |ty| !context.ty(ty).is_aggregate();
        let size = |ty| self.program.layout.size(context, ty);
        // An incomplete struct is declared as a byte.
        declared == TypeId::I8 && !is_scalar(defined)
            || size(declared) == size(defined)
                && (!is_scalar(declared) || !is_scalar(defined) || self.same(&[declared], &[defined]))
    }

    fn is_unprototyped(&self, declaration: &LazyGlobal) -> bool {
        let context = self.program.context;
        context.signature(declaration.value_type).is_some_and(|(_, parameters, _)| parameters.is_empty())
            || context.attributes(declaration.attributes, Slot::Parameter(0)).has(Attr::StructRet)
    }

    fn same(&self, first: &[TypeId], second: &[TypeId]) -> bool {
        let first = self.parts(first);
        let second = self.parts(second);
        let is_alike = |(a, b): (&Part, &Part)| a == b || !self.same_compiler && discriminant(a) == discriminant(b);
        first.len() == second.len() && first.iter().zip(&second).all(is_alike)
    }

    fn parts(&self, types: &[TypeId]) -> Vec<Part> {
        let mut parts = Vec::new();
        for &ty in types {
            self.flatten(ty, &mut parts);
        }
        parts
    }

    fn flatten(&self, id: TypeId, parts: &mut Vec<Part>) {
        let context = self.program.context;
        let ty = context.ty(id);
        let bits = self.program.layout.bits(context, id).unwrap_or(0).next_multiple_of(8);
        match ty {
            Type::Void => {}
            _ if ty.is_aggregate() => {
                for member in (0..ty.member_count().min(MAX_MEMBERS)).filter_map(|index| ty.member(index)) {
                    self.flatten(member, parts);
                }
            }
            Type::Int(128) | Type::Byte(128) => parts.extend([Part::Integer(64); 2]),
            Type::Int(_) | Type::Byte(_) | Type::Pointer(_) => parts.push(Part::Integer(bits)),
            _ => parts.push(Part::Float(bits)),
        }
    }
}

/// The type in the source of a variable that a sanitizer may have padded with bytes.
fn without_red_zone(context: &Context, ty: TypeId) -> Option<TypeId> {
    let Type::Struct { fields, name: None, .. } = context.ty(ty) else { return None };
    let [own, padding] = fields[..] else { return None };
    matches!(context.ty(padding), Type::Array { element: TypeId::I8, .. }).then_some(own)
}

/// Whether a variable's type leaves its size open.
fn is_open_ended(context: &Context, ty: TypeId) -> bool {
    match context.ty(ty) {
        Type::Opaque(_) | Type::Array { length: 0, .. } => true,
        // Padding may follow a flexible array.
        Type::Struct { fields, .. } => fields.is_empty() || fields.iter().any(|&field| is_open_ended(context, field)),
        _ => false,
    }
}

fn spell(program: &Program<'_>, id: TypeId) -> String {
    let ty = program.context.ty(id);
    match ty {
        Type::Function { result, parameters, variadic } => {
            let mut parameters: Vec<String> = parameters.iter().map(|&it| spell(program, it)).collect();
            if *variadic {
                parameters.push("...".to_owned());
            }
            format!("{} ({})", spell(program, *result), parameters.join(", "))
        }
        Type::Void => "void".to_owned(),
        Type::Int(bits) => format!("int{bits}"),
        Type::Byte(bits) => format!("byte{bits}"),
        Type::Pointer(_) => "pointer".to_owned(),
        Type::Float => "float".to_owned(),
        Type::Double => "double".to_owned(),
        &Type::Array { length, element } => format!("{}[{length}]", spell(program, element)),
        _ => format!("{} bytes", program.layout.size(program.context, id).unwrap_or(0)),
    }
}
