//! `--lto-report`: the graph and the timeline as JSON, alone or inside a page that draws them.

use super::graph::{Graph, Node, State, readable};
use super::optimized::bytes_per_unit;
use crate::options::Options;
use ingot_diagnostics::Reporter;
use ingot_diagnostics::remarks::{Backend, Definition, Outcome};
use rayon::prelude::*;
use serde_json::{Value, json};
use std::collections::BTreeMap;
use std::path::Path;

pub fn render(graph: &Graph, options: &Options, reporter: &Reporter, path: &Path) -> String {
    let data = data(graph, options, reporter).to_string();
    if path.extension().is_some_and(|extension| extension == "json") {
        return data + "\n";
    }
    // In JSON this character occurs only inside strings, and without it no name can end the script element.
    let data = data.replace('<', "\\u003c");
    let page = include_str!("page/page.html");
    let style = include_str!("page/page.css");
    let scripts = [include_str!("page/treemap.js"), include_str!("page/timeline.js"), include_str!("page/page.js")];
    let data = format!("<script type=\"application/json\" id=\"data\">{data}</script>");
    format!("{page}<style>\n{style}</style>\n{data}\n<script>\n{}</script>\n", scripts.concat())
}

fn data(graph: &Graph, options: &Options, reporter: &Reporter) -> Value {
    let files = graph.files.iter().map(|file| json!({"name": file.name, "library": file.library}));
    let timeline = reporter.timeline().into_iter().map(|event| {
        let start = event.start.as_micros() as u64;
        let duration = event.elapsed.as_micros() as u64;
        json!({"name": event.name, "detail": event.detail, "thread": event.thread, "start": start, "duration": duration})
    });
    let mut data = json!({
        "version": 1,
        "output": options.output.to_string_lossy(),
        "size": bytes_in(graph, State::Live),
        "savings": savings(graph, reporter.remarks()),
        "backends": backends(graph),
        "counts": reporter.counts().into_iter().map(|(name, count)| (name, json!(count))).collect::<Value>(),
        "files": files.collect::<Value>(),
        "timeline": timeline.collect::<Value>(),
    });
    data["symbols"] = graph.nodes.par_iter().map(symbol).collect::<Vec<_>>().into();
    data
}

fn symbol(node: &Node) -> Value {
    let name = readable(&node.name);
    let state = node.state.word();
    let mut symbol =
        json!({"name": name, "file": node.file, "section": node.section, "size": node.size, "state": state});
    if name.as_bytes() != node.name {
        symbol["symbol"] = String::from_utf8_lossy(&node.name).into();
    }
    if !node.aliases.is_empty() {
        symbol["aliases"] = node.aliases.iter().map(|alias| readable(alias)).collect();
    }
    if let Some((parent, _)) = node.parent {
        symbol["parent"] = parent.into();
    }
    if let Some(reason) = node.parent.map(|(_, relation)| relation.phrase()).or(node.root) {
        symbol["reason"] = reason.into();
    }
    if let Some(backend) = node.backend {
        name_backend(&mut symbol, backend);
    }
    symbol
}

fn name_backend(object: &mut Value, backend: Backend) {
    match backend {
        Backend::Ingot => object["backend"] = "ingot".into(),
        Backend::Llvm(reason) => {
            object["backend"] = "llvm".into();
            object["backend_reason"] = reason.into();
        }
    }
}

/// The share of Ingot's back end, and libLLVM's for each reason, the largest first.
fn backends(graph: &Graph) -> Value {
    let mut shares: BTreeMap<Backend, (usize, u64)> = BTreeMap::new();
    for node in graph.nodes.iter().filter(|node| node.state == State::Live) {
        let Some(backend) = node.backend else { continue };
        let (functions, bytes) = shares.entry(backend).or_default();
        *functions += 1;
        *bytes += node.size;
    }
    let mut shares: Vec<_> = shares.into_iter().collect();
    shares.sort_by_key(|&(_, (_, bytes))| std::cmp::Reverse(bytes));
    let describe = |(backend, (functions, bytes))| {
        let mut share = json!({"functions": functions, "bytes": bytes});
        name_backend(&mut share, backend);
        share
    };
    shares.into_iter().map(describe).collect()
}

fn bytes_in(graph: &Graph, state: State) -> u64 {
    graph.nodes.iter().filter(|node| node.state == state).map(|node| node.size).sum()
}

/// Code that the optimizer dropped or copied never had a size of its own, so its bytes are an estimate.
fn savings(graph: &Graph, remarks: &[Definition]) -> Value {
    let scale = bytes_per_unit(graph, remarks);
    let estimate = |units: u64| (units as f64 * scale).round() as u64;
    let saving = |state, more_bytes: u64, is_counted: fn(&&Definition) -> bool| {
        let definitions = || remarks.iter().filter(is_counted);
        let units_saved = definitions().map(|it| u64::from(it.size_before.saturating_sub(it.size_after))).sum();
        json!({
            "symbols": graph.nodes.iter().filter(|node| node.state == state).count(),
            "bytes": bytes_in(graph, state) + more_bytes + definitions().map(|it| it.data_bytes).sum::<u64>(),
            "estimated_bytes": estimate(units_saved),
        })
    };
    json!({
        "removed": saving(State::Removed, 0, |it| it.outcome == Outcome::Removed && it.inlined_into.is_empty()),
        "merged": saving(State::Merged, graph.merged_constants, |it| matches!(it.outcome, Outcome::Merged(_))),
        "never_decoded": remarks.iter().filter(|it| it.outcome == Outcome::Unreached).count(),
        "inlined": {
            "calls": remarks.iter().map(|it| it.inlined_into.len()).sum::<usize>(),
            "estimated_bytes": estimate(remarks.iter().map(|it| it.inlined_size).sum()),
        },
    })
}
