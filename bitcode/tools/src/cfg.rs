//! `ingot cfg`: control-flow graphs and the call graph, in Graphviz's language or drawn by it.

use crate::input::{Input, STANDARD_STREAM};
use crate::output;
use clap::ValueEnum;
use ingot_bitcode::analysis::{Cfg, Liveness, LoopTree};
use ingot_bitcode::ir::{BlockId, Body, Context, GlobalId, InstId, Module, Op, Value};
use ingot_bitcode::text::Printer;
use ingot_diagnostics::{Diagnostic, NameFilter, Result, demangle};
use std::collections::{BTreeMap, BTreeSet};
use std::io::{Seek, Write};
use std::path::PathBuf;
use std::process::{Command, Stdio};

#[derive(clap::Args)]
pub struct Arguments {
    /// Text, bitcode, or an object with embedded bitcode
    #[arg(default_value = STANDARD_STREAM)]
    input: PathBuf,
    /// The file to write
    #[arg(short, default_value = STANDARD_STREAM)]
    output: PathBuf,
    /// SVG needs Graphviz's dot [default: svg if the output's name ends so, or else dot]
    #[arg(long, short = 'T')]
    format: Option<Format>,
    /// Only these functions, or only their calls
    #[arg(long, alias = "cfg-func-name", value_name = "GLOB")]
    function: Vec<String>,
    /// Show blocks without their instructions
    #[arg(long, alias = "dot-cfg-only")]
    cfg_only: bool,
    /// Show the innermost loop of each block
    #[arg(long, conflicts_with = "callgraph")]
    loops: bool,
    /// Show the values that are live into and out of each block
    #[arg(long, conflicts_with = "callgraph")]
    liveness: bool,
    /// Show which functions call which
    #[arg(long, alias = "dot-callgraph", conflicts_with = "cfg_only")]
    callgraph: bool,
}

#[derive(Clone, Copy, PartialEq, ValueEnum)]
enum Format {
    Dot,
    Svg,
}

pub fn run(arguments: &Arguments) -> Result<()> {
    let context = Context::default();
    let input = Input::open(&arguments.input)?;
    let module = input.module(&context)?;
    let filter = NameFilter::from_iter(&arguments.function);
    let is_wanted = |&id: &GlobalId| filter.is_empty() || filter.matches(context.text(module[id].name));
    let functions: Vec<GlobalId> = module.ids().filter(|&id| module[id].body().is_some()).filter(is_wanted).collect();
    if functions.is_empty() && !filter.is_empty() {
        return Err(Diagnostic::new(format!("{} defines no function {filter}", input.name)).into());
    }
    let contents = if arguments.callgraph {
        call_graph(&context, &module, &functions)
    } else {
        control_flow(&context, &module, &functions, arguments)
    };
    let graph = format!("digraph {{\n  fontname=monospace\n  node [shape=box, fontname=monospace]\n{contents}}}\n");
    let by_name = arguments.output.extension().is_some_and(|extension| extension == "svg");
    match arguments.format.unwrap_or(if by_name { Format::Svg } else { Format::Dot }) {
        Format::Svg => output::write(&arguments.output, &draw(&graph)?),
        Format::Dot => output::write(&arguments.output, graph.as_bytes()),
    }
}

/// The inside of a quoted label, in which Graphviz gives a meaning to `\` and `&`.
fn escaped(text: &str) -> String {
    let each = text.chars().map(|character| match character {
        '\\' | '"' => format!("\\{character}"),
        '&' => "&amp;".into(),
        '\u{FFFE}' | '\u{FFFF}' => char::REPLACEMENT_CHARACTER.into(),
        _ if character.is_control() => format!("\\\\{:02X}", u32::from(character)),
        _ => character.into(),
    });
    each.collect()
}

fn name_of(context: &Context, module: &Module, id: GlobalId) -> String {
    escaped(&demangle(context.text(module[id].name)))
}

fn control_flow(context: &Context, module: &Module, functions: &[GlobalId], arguments: &Arguments) -> String {
    let printer = Printer::new(context, &module.header, module.ids().zip(&module.globals).collect());
    let mut text = String::new();
    for &id in functions {
        let Some(body) = module[id].body() else { continue };
        let function = id.index();
        let mut local_name = printer.local_names(&module[id]);
        let analyses = Analyses::new(body, arguments);
        text += &format!("  subgraph cluster{function} {{\n    label=\"{}\"\n", name_of(context, module, id));
        for block in printer.blocks(&module[id]) {
            let mut lines = analyses.comments(block.id, &mut local_name);
            if !arguments.cfg_only {
                let instructions = block.instructions.lines().filter(|line| !line.starts_with("    #dbg_"));
                lines.extend(instructions.map(str::to_owned));
            }
            let end = if lines.is_empty() { "" } else { ":\\l" };
            let lines: String = lines.iter().map(|line| format!("\n      + \"{}\\l\"", escaped(line))).collect();
            let node = format!("f{function}b{}", block.id.0);
            text += &format!("    {node} [label=\"{}{end}\"{lines}]\n", escaped(&block.label));
            for (index, target) in body.successors(block.id).enumerate() {
                let label = edge_label(context, body, body.terminator(block.id), index);
                text += &format!("    {node} -> f{function}b{} [label=\"{label}\"]\n", target.0);
            }
        }
        text += "  }\n";
    }
    text
}

/// Those that the command line asks for.
struct Analyses {
    loops: Option<LoopTree>,
    liveness: Option<Liveness>,
}

impl Analyses {
    fn new(body: &Body, arguments: &Arguments) -> Self {
        let cfg = Cfg::new(body);
        Self {
            loops: arguments.loops.then(|| LoopTree::new(&cfg)),
            liveness: arguments.liveness.then(|| Liveness::new(body, &cfg)),
        }
    }

    fn comments(&self, block: BlockId, local_name: &mut impl FnMut(Value) -> String) -> Vec<String> {
        let mut lines = Vec::new();
        if let Some(loops) = &self.loops
            && let Some(id) = loops.loop_of(block)
        {
            let kind = if loops[id].is_reducible { "loop" } else { "irreducible loop" };
            lines.push(format!("  ; {kind} %{}, depth {}", local_name(loops[id].header.into()), loops[id].depth));
        }
        if let Some(liveness) = &self.liveness {
            let live_in: String = liveness.live_in(block).map(|value| format!(" %{}", local_name(value))).collect();
            let live_out: String = liveness.live_out(block).map(|value| format!(" %{}", local_name(value))).collect();
            lines.push(format!("  ; live in:{live_in}"));
            lines.push(format!("  ; live out:{live_out}"));
        }
        lines
    }
}

fn edge_label(context: &Context, body: &Body, terminator: InstId, index: usize) -> String {
    let operands = body.operands(terminator);
    match (body[terminator].op, index) {
        (Op::Br, _) if operands.len() > 1 => (index == 0).to_string(),
        (Op::Switch, 0) => "default".into(),
        (Op::Switch, _) => {
            let case = operands[2 * index].as_constant().and_then(|case| context.as_signed(case));
            case.map_or(String::new(), |case| case.to_string())
        }
        (Op::Invoke(_), 1) => "unwind".into(),
        _ => String::new(),
    }
}

/// Declarations are dashed, and an edge of several calls shows their number. `None` stands for calls of pointers.
fn call_graph(context: &Context, module: &Module, callers: &[GlobalId]) -> String {
    let mut edges = BTreeMap::<(GlobalId, Option<GlobalId>), usize>::new();
    for &caller in callers {
        let Some(body) = module[caller].body() else { continue };
        for call in body.inst_ids().filter(|&id| body[id].op.call().is_some()) {
            let callee = match body.operands(call)[0].as_constant().map(|callee| context.as_global(callee)) {
                Some(None) => continue,
                Some(Some(id)) if context.text(module[id].name).starts_with(b"llvm.") => continue,
                direct => direct.flatten(),
            };
            *edges.entry((caller, callee)).or_default() += 1;
        }
    }
    let node = |id: Option<GlobalId>| id.map_or("indirect".into(), |id| format!("f{}", id.0));
    let nodes: BTreeSet<_> = callers.iter().copied().map(Some).chain(edges.keys().map(|&(_, callee)| callee)).collect();
    let nodes = nodes.into_iter().map(|id| {
        let name = id.map_or("(through a pointer)".into(), |id| name_of(context, module, id));
        let style = if id.is_some_and(|id| module[id].is_definition()) { "solid" } else { "dashed" };
        format!("  {} [label=\"{name}\", style={style}]\n", node(id))
    });
    let edges = edges.iter().map(|(&(caller, callee), &count)| {
        let label = if count > 1 { format!(" [label={count}]") } else { String::new() };
        format!("  {} -> {}{label}\n", node(Some(caller)), node(callee))
    });
    std::iter::once("  rankdir=LR\n".into()).chain(nodes).chain(edges).collect()
}

fn draw(graph: &str) -> Result<Vec<u8>> {
    let run = || {
        let mut source = tempfile::tempfile()?;
        source.write_all(graph.as_bytes())?;
        source.rewind()?;
        Command::new("dot").arg("-Tsvg").stdin(source).stderr(Stdio::inherit()).output()
    };
    let cause = match run() {
        Ok(drawn) if drawn.status.success() => return Ok(drawn.stdout),
        Ok(failed) => failed.status.to_string(),
        Err(error) => error.to_string(),
    };
    Err(Diagnostic::new(format!("cannot draw with dot: {cause}"))
        .remedy("install Graphviz, or ask for --format=dot")
        .into())
}
