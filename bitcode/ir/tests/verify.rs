//! The verifier accepts and rejects the same attributes and uses of intrinsics as LLVM's.

use ingot_bitcode::ir::{
    Attr, AttrForm, Attribute, Context, Dialect, Function, Global, GlobalKind, Module, Slot, Type, TypeId,
};
use ingot_bitcode::text::{self, Defaults, print_module};
use ingot_bitcode::verify::{verify_attributes_and_intrinsics, verify_module};
use ingot_bitcode::{read, write};
use std::collections::BTreeSet;
use std::process::Command;

/// What LLVM says about a module in text or bitcode, unless it is valid.
fn llvm_complaints(module: &[u8]) -> Option<String> {
    let file = tempfile::NamedTempFile::new().unwrap();
    std::fs::write(&file, module).unwrap();
    let output = Command::new("opt-22").args(["-passes=verify", "-disable-output"]).arg(file.path()).output();
    let output = output.expect("opt-22 is installed");
    (!output.status.success()).then(|| String::from_utf8(output.stderr).unwrap())
}

/// Each module starts with a line `;; valid`, or with `;; ` and a part of the error that Ingot gives.
#[test]
fn small_modules_get_the_same_verdicts() {
    let mut disagreements = Vec::new();
    for case in include_str!("verify.ll").split("\n;; ").skip(1) {
        let (expected, module) = case.split_once('\n').unwrap();
        let ours = text::parse(&Context::default(), module.as_bytes(), &Defaults::default()).err();
        let theirs = llvm_complaints(module.as_bytes());
        let agree = match expected {
            "valid" => ours.is_none() && theirs.is_none(),
            _ => ours.as_ref().is_some_and(|error| error.message.contains(expected)) && theirs.is_some(),
        };
        if !agree {
            disagreements.push(format!("{case}Ingot: {ours:?}\nLLVM: {theirs:?}\n"));
        }
    }
    assert!(disagreements.is_empty(), "{}", disagreements.join("\n"));
}

fn example(kind: Attr) -> Attribute {
    match (kind.form(), kind) {
        (AttrForm::Flag, _) => Attribute::Flag(kind),
        (AttrForm::Int, Attr::AllocSize) => Attribute::Int(kind, u32::MAX.into()),
        (AttrForm::Int, Attr::VscaleRange) => Attribute::Int(kind, 1 << 32 | 1),
        (AttrForm::Int, Attr::DeadOnReturn) => Attribute::Int(kind, u64::MAX),
        (AttrForm::Int, _) => Attribute::Int(kind, 1),
        (AttrForm::Type, _) => Attribute::Type(kind, TypeId::I32),
        (AttrForm::Range, _) => Attribute::Range(kind, [32, 0, 8].into()),
        (AttrForm::RangeList, _) => Attribute::RangeList(kind, [1, 64, 0, 8].into()),
    }
}

/// A declaration for each attribute, with it in one slot. The result has the given type if it is that slot, and
/// otherwise the one parameter.
fn declare_each(context: &Context, module: &mut Module, ty: TypeId, slot: Slot, is_wanted: impl Fn(Attr) -> bool) {
    // The others are from older versions, and LLVM replaces them.
    let current = Attr::ALL.iter().take_while(|&&kind| kind != Attr::NoCapture);
    // The oracle is LLVM 22, which has `elementtype` only on parameters.
    let is_known = |kind: Attr| kind.since() == Dialect::OLDEST && (kind, slot) != (Attr::ElementType, Slot::Result);
    for &kind in current.filter(|&&kind| is_known(kind) && is_wanted(kind)) {
        let name = format!("{}.{}", kind.keyword(), module.globals.len());
        let signature = match slot {
            Slot::Result => context.function_type(ty, &[]),
            _ => context.function_type(TypeId::VOID, &[ty]),
        };
        let mut global = Global::new(context.name(name), signature, GlobalKind::Function(Function::default()));
        global.attributes = context.intern_attributes([(slot, vec![example(kind)])]);
        module.add(global);
    }
}

/// LLVM names each function that it finds invalid. `encoded` is the module as text or bitcode.
fn assert_same_functions_rejected(context: &Context, module: &Module, encoded: &[u8]) {
    let complaints = llvm_complaints(encoded).unwrap();
    let theirs: BTreeSet<&[u8]> =
        complaints.lines().filter_map(|line| line.strip_prefix("ptr @")).map(str::as_bytes).collect();
    assert!(theirs.len() > 10, "{complaints}");
    for global in &module.globals {
        let ours = verify_attributes_and_intrinsics(context, global, |id| module.globals.get(id.index()));
        let name = context.text(global.name);
        assert_eq!(ours.is_err(), theirs.contains(name), "{}: {ours:?}", name.escape_ascii());
    }
}

/// In bitcode, since LLVM's parser stops at the first attribute that is out of place.
#[test]
fn each_attribute_may_stand_where_llvm_allows() {
    let context = Context::default();
    let mut module = Module::default();
    for slot in [Slot::Function, Slot::Result, Slot::Parameter(0)] {
        for ty in [TypeId::I32, TypeId::PTR, context.intern_type(Type::Double)] {
            // The first two need more than a declaration has, and LLVM 22 cannot read the third from bitcode.
            let is_plain = |kind| !matches!(kind, Attr::JumpTable | Attr::Preallocated | Attr::HybridPatchable);
            declare_each(&context, &mut module, ty, slot, |kind| {
                is_plain(kind) && context.attribute_fits(&example(kind), ty)
            });
        }
    }
    assert_same_functions_rejected(&context, &module, &write::write_module(&context, &module));
}

fn module_of_every_type(context: &Context) -> Module {
    let double = context.intern_type(Type::Double);
    let vector = |element| context.intern_type(Type::Vector { length: 2, element, scalable: false });
    let pair = |first| context.intern_type(Type::Struct { fields: [first, double].into(), packed: false, name: None });
    let array = context.intern_type(Type::Array { length: 2, element: double });
    let mut module = Module::default();
    let scalars = [TypeId::I32, TypeId::I64, TypeId::PTR, double];
    for ty in scalars.into_iter().chain(scalars.map(vector)).chain(scalars.map(pair)).chain([array]) {
        for slot in [Slot::Result, Slot::Parameter(0)] {
            declare_each(context, &mut module, ty, slot, |kind| kind.applies_to(slot));
        }
    }
    declare_each(context, &mut module, TypeId::VOID, Slot::Result, |kind| kind.applies_to(Slot::Result));
    module
}

/// In text, since LLVM's bitcode reader drops what does not fit.
#[test]
fn each_attribute_fits_the_types_that_llvm_allows() {
    let context = Context::default();
    let module = module_of_every_type(&context);
    assert_same_functions_rejected(&context, &module, print_module(&context, &module).as_bytes());
}

#[test]
fn reading_bitcode_drops_what_llvm_drops() {
    let context = Context::default();
    let bytes = write::write_module(&context, &module_of_every_type(&context));
    let module = read::read_module(&context, &read::File::read(&bytes).unwrap().modules[0]).unwrap();
    assert_same_functions_rejected(&context, &module, &bytes);
}

/// Text cannot say these things, but a pass can.
#[test]
fn attributes_need_a_parameter_and_the_right_argument() {
    let context = Context::default();
    let cases = [
        (Slot::Parameter(1), Attribute::Flag(Attr::NonNull), "beyond the last parameter"),
        (Slot::Parameter(0), Attribute::Flag(Attr::ByVal), "`byval` has the wrong kind of argument"),
    ];
    for (slot, attribute, expected) in cases {
        let mut module = text::parse(&context, b"declare void @f(ptr)", &Defaults::default()).unwrap();
        module.globals[0].attributes = context.intern_attributes([(slot, vec![attribute])]);
        let fault = verify_module(&context, &module).unwrap_err();
        assert!(fault.problem.contains(expected), "{fault}");
        assert!(llvm_complaints(&write::write_module(&context, &module)).is_some(), "{expected}");
    }
}
