//! `ingot llc -backend=ingot`: a whole module as one partition for Ingot's own back end.

use ingot_bitcode::ir::{Context, DataLayout, GlobalId, Module};
use ingot_codegen::{Declaration, FunctionFacts, Heat, Obstacle, Partition, Screen, Settings, Subject};
use ingot_diagnostics::{Diagnostic, Result, demangle};
use ingot_native::{Failure, NativeScreen};

/// `name` is what messages call the module.
pub fn compile(context: &Context, name: &str, module: Module, settings: Settings) -> Result<Vec<u8>> {
    let layout = DataLayout::parse(&module.header.data_layout);
    let screen = NativeScreen { settings };
    let decline = |symbol: Option<&[u8]>, obstacle: Obstacle| {
        let subject = symbol.map_or_else(|| name.to_owned(), |symbol| format!("{} in {name}", demangle(symbol)));
        Diagnostic::new(format!("Ingot's back end cannot compile {subject}, because of {}", obstacle.reason()))
            .remedy("use -backend=llvm")
    };
    screen.module(context, &module.header).map_err(|obstacle| decline(None, obstacle))?;
    for id in module.ids() {
        let symbol = context.text(module.globals[id.index()].name);
        check(context, &layout, &screen, &module, id).map_err(|obstacle| decline(Some(symbol), obstacle))?;
    }
    let compiled = ingot_native::compile(&into_partition(context, &layout, module), &screen.settings);
    let problem = match compiled {
        Ok(object) => return Ok(object),
        Err(Failure::Declined { function, obstacle }) => decline(function.as_deref(), obstacle),
        Err(Failure::Fault { function, problem }) => {
            let headline = format!("internal error: the back end has miscompiled {}", demangle(&function));
            Diagnostic::new(headline).place(problem).remedy("please report this; -backend=llvm avoids it")
        }
    };
    Err(problem.into())
}

fn check(
    context: &Context,
    layout: &DataLayout,
    screen: &NativeScreen,
    module: &Module,
    id: GlobalId,
) -> std::result::Result<(), Obstacle> {
    let definition = &module.globals[id.index()];
    if !definition.is_definition() {
        return Ok(());
    }
    let declarations = &|id: GlobalId| {
        let declared = &module.globals[id.index()];
        Declaration { name: declared.name, attributes: declared.attributes }
    };
    let global = &definition.clone().map_body(drop);
    let subject = Subject { context, layout, triple: &module.header.triple, id, global, declarations };
    screen.definition(subject, definition.body())
}

/// Nothing is known of how often a function runs, or who calls it.
fn into_partition<'a>(context: &'a Context, layout: &'a DataLayout, module: Module) -> Partition<'a> {
    let mut functions = Vec::new();
    for (position, global) in module.globals.iter().enumerate() {
        let Some(body) = global.body() else { continue };
        functions.push(FunctionFacts {
            position,
            length: body.inst_ids().filter(|&inst| !body[inst].op.is_debug()).count() as u32,
            is_modified: false,
            heat: Heat::Normal,
            is_busy: false,
            has_only_known_calls: false,
            is_opaque: false,
            is_coroutine: false,
            has_deferred_constants: false,
        });
    }
    Partition {
        context,
        layout,
        globals: module.ids().zip(module.globals).collect(),
        header: module.header,
        metadata_substitutes: Default::default(),
        weight: functions.iter().map(|function| u64::from(function.length)).sum(),
        functions,
        allows_placeholders: false,
        is_native: true,
    }
}
