//! Dominators, loops and liveness of random functions, against their definitions and against LLVM.

use fastrand::Rng;
use ingot_bitcode::analysis::{Cfg, Dominators, Liveness, LoopTree};
use ingot_bitcode::ir::{BinaryOp, BlockId, Body, Context, Flags, Module, Op, TypeId, Value};
use ingot_bitcode::text::{self, Defaults};
use ingot_bitcode::verify::verify_module;
use std::collections::{BTreeMap, BTreeSet};
use std::fmt::Write;
use std::process::Command;

const FUNCTIONS: u64 = 300;

/// Functions of branches and invokes only. A block's name is `b` and its id, and some blocks are unreachable.
fn random_graphs() -> String {
    let mut text = String::new();
    for seed in 0..FUNCTIONS {
        let mut rng = Rng::with_seed(seed);
        let blocks = rng.usize(2..20);
        let mut pads = Vec::new();
        writeln!(text, "define void @f{seed}(i32 %a, i32 %b, ptr %callee) personality ptr null {{").unwrap();
        for block in 0..blocks {
            let next = (block + 1).min(blocks - 1);
            let any = rng.usize(1..blocks);
            let other = rng.usize(1..blocks);
            let terminator = match rng.u8(0..12) {
                0 => "ret void".to_owned(),
                1 => format!("br label %b{any}"),
                2..=4 => format!("br label %b{next}"),
                5..=8 => format!("br i1 poison, label %b{next}, label %b{any}"),
                9 => format!("switch i32 %a, label %b{next} [i32 0, label %b{any} i32 1, label %b{other}]"),
                _ => {
                    pads.push(any);
                    format!(
                        "%r{block} = invoke i32 %callee() to label %b{next} unwind label %b{}",
                        blocks + pads.len() - 1
                    )
                }
            };
            writeln!(text, "b{block}:\n  {terminator}").unwrap();
        }
        for (pad, target) in (blocks..).zip(pads) {
            writeln!(text, "b{pad}:\n  %e{pad} = landingpad i32 cleanup\n  br label %b{target}").unwrap();
        }
        text += "}\n";
    }
    text
}

fn parse(context: &Context, text: &str) -> Module {
    text::parse(context, text.as_bytes(), &Defaults::default()).unwrap()
}

fn bodies(module: &Module) -> impl Iterator<Item = (usize, &Body)> {
    module.globals.iter().filter_map(|global| global.body()).enumerate()
}

/// The blocks that one or more edges lead to from `start`, through allowed blocks only.
fn reached(body: &Body, start: BlockId, is_allowed: impl Fn(BlockId) -> bool) -> BTreeSet<BlockId> {
    let mut seen = BTreeSet::new();
    let mut pending = vec![start];
    while let Some(block) = pending.pop() {
        pending.extend(body.successors(block).filter(|&next| is_allowed(next) && seen.insert(next)));
    }
    seen
}

#[test]
fn a_dominator_is_on_every_path() {
    let module = parse(&Context::default(), &random_graphs());
    for (seed, body) in bodies(&module) {
        let cfg = Cfg::new(body);
        let dominators = Dominators::new(&cfg);
        for &a in &cfg.order[1..] {
            let without = reached(body, BlockId::ENTRY, |block| block != a);
            for &b in &cfg.order[1..] {
                assert_eq!(dominators.dominates(a, b), !without.contains(&b), "seed {seed}: {a:?} over {b:?}");
            }
        }
    }
}

#[test]
fn a_loop_is_the_cycles_through_its_header_and_later_blocks() {
    let module = parse(&Context::default(), &random_graphs());
    let mut irreducible = 0;
    let mut deepest = 0;
    for (seed, body) in bodies(&module) {
        let cfg = Cfg::new(body);
        let dominators = Dominators::new(&cfg);
        let tree = LoopTree::new(&cfg);
        let mut expected: Vec<(BlockId, BTreeSet<BlockId>)> = Vec::new();
        for &header in &cfg.order {
            let is_later = |block| cfg.rank(block) >= cfg.rank(header);
            let mut blocks = reached(body, header, is_later);
            blocks.retain(|&block| reached(body, block, is_later).contains(&header));
            if !blocks.is_empty() {
                expected.push((header, blocks));
            }
        }
        assert_eq!(tree.ids().count(), expected.len(), "seed {seed}");
        let loops_around = |block| tree.ids().filter(|id| expected[id.index()].1.contains(&block)).collect::<Vec<_>>();
        for block in body.block_ids() {
            let around = loops_around(block);
            assert_eq!(tree.loop_of(block), around.last().copied(), "seed {seed}");
            assert_eq!(tree.depth_of(block) as usize, around.len(), "seed {seed}");
            assert!(tree.ids().all(|id| tree.contains(id, block) == around.contains(&id)), "seed {seed}");
        }
        for (id, (header, blocks)) in tree.ids().zip(&expected) {
            assert_eq!(tree[id].header, *header, "seed {seed}");
            assert_eq!(tree.blocks(id)[0], *header, "seed {seed}");
            assert_eq!(sorted(tree.blocks(id).iter()), sorted(blocks.iter()), "seed {seed}");
            assert_eq!(tree[id].parent, loops_around(*header).into_iter().nth_back(1), "seed {seed}");
            let is_dominated = blocks.iter().all(|&block| dominators.dominates(*header, block));
            assert_eq!(tree[id].is_reducible, is_dominated, "seed {seed}");

            let edges = || blocks.iter().flat_map(|&from| body.successors(from).map(move |to| (from, to)));
            let latches = edges().filter(|(_, to)| to == header).map(|(from, _)| from);
            assert_eq!(sorted(tree.latches(&cfg, id)), sorted(latches), "seed {seed}");
            let exits = edges().filter(|(_, to)| !blocks.contains(to));
            assert_eq!(sorted(tree.exits(body, id)), sorted(exits), "seed {seed}");
            irreducible += usize::from(!is_dominated);
            deepest = deepest.max(tree[id].depth);
        }
    }
    assert!(irreducible > 50 && deepest > 4, "{irreducible} irreducible loops, {deepest} deep");
}

fn sorted<T: Ord>(items: impl Iterator<Item = T>) -> Vec<T> {
    let mut items: Vec<T> = items.collect();
    items.sort();
    items
}

/// Each loop that LLVM prints, by function and header: its depth, and its blocks with their `<latch>` and `<exiting>`.
fn loops_by_llvm(text: &str) -> BTreeMap<(usize, BlockId), (u32, BTreeSet<String>)> {
    let file = tempfile::NamedTempFile::new().unwrap();
    std::fs::write(&file, text).unwrap();
    let output = Command::new("opt-22").args(["-passes=print<loops>", "-disable-output"]).arg(file.path()).output();
    let output = output.expect("opt-22 is installed");
    let printed = String::from_utf8(output.stderr).unwrap();
    assert!(output.status.success(), "{printed}");
    let mut loops = BTreeMap::new();
    let mut function = 0;
    for line in printed.lines() {
        if let Some(name) = line.strip_prefix("Loop info for function 'f") {
            function = name.trim_end_matches("':").parse().unwrap();
        } else if let Some(rest) = line.trim().strip_prefix("Loop at depth ") {
            let (depth, blocks) = rest.split_once(" containing: %b").unwrap();
            let header = BlockId(blocks.split_once("<header>").unwrap().0.parse().unwrap());
            let blocks = blocks.replace("<header>", "").split(",%b").map(str::to_owned).collect();
            loops.insert((function, header), (depth.parse().unwrap(), blocks));
        }
    }
    loops
}

#[test]
fn reducible_loops_are_those_of_llvm() {
    let text = random_graphs();
    let mut theirs = loops_by_llvm(&text);
    let module = parse(&Context::default(), &text);
    let mut compared = 0;
    for (seed, body) in bodies(&module) {
        let cfg = Cfg::new(body);
        let tree = LoopTree::new(&cfg);
        let is_all_reducible = tree.ids().all(|id| tree[id].is_reducible);
        for id in tree.ids() {
            // LLVM may see a smaller, natural loop at the header of an irreducible one.
            let their_loop = theirs.remove(&(seed, tree[id].header));
            if !tree[id].is_reducible {
                continue;
            }
            let (depth, blocks) = their_loop.unwrap_or_else(|| panic!("seed {seed}: LLVM lacks {id:?}"));
            let describe = |&block: &BlockId| {
                let latch = if tree.latches(&cfg, id).any(|from| from == block) { "<latch>" } else { "" };
                let exiting = if tree.exits(body, id).any(|(from, _)| from == block) { "<exiting>" } else { "" };
                format!("{}{latch}{exiting}", block.0)
            };
            assert_eq!(tree.blocks(id).iter().map(describe).collect::<BTreeSet<_>>(), blocks, "seed {seed}");
            assert!(!is_all_reducible || tree[id].depth == depth, "seed {seed}");
            compared += 1;
        }
    }
    assert!(theirs.is_empty(), "only LLVM has {theirs:?}");
    assert!(compared > 300, "{compared} loops");
}

/// Adds phis and sums whose operands are chosen among all that dominance allows.
fn add_values(body: &mut Body, rng: &mut Rng) {
    let cfg = Cfg::new(body);
    let dominators = Dominators::new(&cfg);
    let arguments = vec![Value::Argument(0), Value::Argument(1)];
    let is_invoke = |body: &Body, block| matches!(body[body.terminator(block)].op, Op::Invoke(_));
    let is_normal_edge = |body: &Body, from, to| is_invoke(body, from) && body.successors(from).next() == Some(to);
    let mut at_end = vec![arguments; body.blocks.len()];
    let mut phis = Vec::new();
    let most_sums = rng.usize(1..30);
    for &block in &cfg.order {
        let mut available = at_end[dominators.parent(block).unwrap_or(block).index()].clone();
        if let &[from] = cfg.predecessors(block)
            && is_normal_edge(body, from, block)
        {
            available.push(body.terminator(from).into());
        }
        if block != BlockId::ENTRY {
            let phi = body.create(Op::Phi(Flags::NONE), TypeId::I32, &[], None);
            body[block].insts.insert(0, phi);
            available.push(phi.into());
            phis.push((block, phi));
        }
        for _ in 0..rng.usize(..=most_sums) {
            let operands = [*rng.choice(&available).unwrap(), *rng.choice(&available).unwrap()];
            let sum = body.create(Op::Binary(BinaryOp::Add, Flags::NONE), TypeId::I32, &operands, None);
            let before_terminator = body[block].insts.len() - 1;
            body[block].insts.insert(before_terminator, sum);
            available.push(sum.into());
        }
        at_end[block.index()] = available;
    }
    for (block, phi) in phis {
        for edges in cfg.predecessors(block).chunk_by(|a, b| a == b) {
            let from = edges[0];
            let value = if is_normal_edge(body, from, block) && rng.bool() {
                body.terminator(from).into()
            } else {
                *rng.choice(&at_end[from.index()]).unwrap()
            };
            for _ in edges {
                body.extend_operands(phi, &[value, from.into()]);
            }
        }
    }
}

/// The textbook's equations, iterated until nothing changes.
fn live_sets(body: &Body, cfg: &Cfg, values: &[Value]) -> (Vec<BTreeSet<usize>>, Vec<BTreeSet<usize>>) {
    let numbers: rustc_hash::FxHashMap<Value, usize> = values.iter().copied().zip(0..).collect();
    let mut live_in = vec![BTreeSet::new(); body.blocks.len()];
    let mut live_out = live_in.clone();
    let mut changed = true;
    while changed {
        changed = false;
        for &block in cfg.order.iter().rev() {
            let mut live = BTreeSet::new();
            for next in body.successors(block) {
                live.extend(&live_in[next.index()]);
                let incoming = body.phis(next).iter().flat_map(|&phi| body.incoming(phi));
                live.extend(incoming.filter(|&(_, from)| from == block).map(|(value, _)| numbers[&value]));
            }
            live_out[block.index()] = live.clone();
            for &id in body[block].insts.iter().rev() {
                live.remove(&numbers[&id.into()]);
                if !body[id].op.is_phi() {
                    live.extend(body.operands(id).iter().filter_map(|value| numbers.get(value)));
                }
            }
            changed |= live != live_in[block.index()];
            live_in[block.index()] = live;
        }
    }
    (live_in, live_out)
}

#[test]
fn liveness_solves_the_dataflow_equations() {
    let context = Context::default();
    let mut module = parse(&context, &random_graphs());
    for (seed, global) in (0..).zip(&mut module.globals) {
        add_values(global.body_mut().unwrap(), &mut Rng::with_seed(seed));
    }
    verify_module(&context, &module).unwrap();
    let mut most_live = 0;
    for (seed, body) in bodies(&module) {
        let cfg = Cfg::new(body);
        let liveness = Liveness::new(body, &cfg);
        let instructions = cfg.order.iter().flat_map(|&block| &body[block].insts).map(|&id| Value::Inst(id));
        let values: Vec<Value> = (0..3).map(Value::Argument).chain(instructions).collect();
        let (live_in, live_out) = live_sets(body, &cfg, &values);
        for block in body.block_ids() {
            let live_in = &live_in[block.index()];
            let live_out = &live_out[block.index()];
            assert!(liveness.live_in(block).eq(live_in.iter().map(|&at| values[at])), "seed {seed}: into {block:?}");
            assert!(
                liveness.live_out(block).eq(live_out.iter().map(|&at| values[at])),
                "seed {seed}: out of {block:?}"
            );
            for (number, &value) in values.iter().enumerate() {
                assert_eq!(liveness.is_live_in(block, value), live_in.contains(&number), "seed {seed}");
                assert_eq!(liveness.is_live_out(block, value), live_out.contains(&number), "seed {seed}");
            }
            most_live = most_live.max(live_in.len());
        }
    }
    assert!(most_live > 64, "no set has more than one word");
}

#[test]
fn a_debug_record_keeps_nothing_alive() {
    let text = "define void @f(i32 %a) !dbg !0 {
          br label %next
        next:
          #dbg_value(i32 %a, !1, !DIExpression(), !DILocation(scope: !0))
          ret void
        }
        !0 = distinct !DISubprogram(name: \"f\")
        !1 = !DILocalVariable(name: \"a\", scope: !0)";
    let module = parse(&Context::default(), text);
    let body = module.globals[0].body().unwrap();
    assert!(body.inst_ids().any(|id| body[id].op.is_debug()));
    assert_eq!(Liveness::new(body, &Cfg::new(body)).live_out(BlockId::ENTRY).count(), 0);
}

/// A quadratic method would need tens of billions of steps here, and a recursive one would overflow the stack.
#[test]
fn deep_nests_with_side_entries_take_linear_time() {
    const DEPTH: u32 = 100_000;
    let last = 2 * DEPTH + 1;
    let mut body = Body::new(&[TypeId::I32]);
    let mut previous = Value::Argument(0);
    // The first half are headers and the second half their latches. The entry leads to every one of them.
    for number in 0..=last {
        let block = body.add_block();
        let targets = match number {
            0 => (1..last).rev().collect(),
            _ if number <= DEPTH => vec![number + 1],
            _ if number < last => vec![number + 1, last - number],
            _ => Vec::new(),
        };
        let phi_operands = [previous, BlockId(number.saturating_sub(1)).into()];
        previous = body.push(block, Op::Phi(Flags::NONE), TypeId::I32, &phi_operands, None).into();
        let targets: Vec<Value> = targets.into_iter().map(|target| BlockId(target).into()).collect();
        body.push(block, Op::IndirectBr, TypeId::VOID, &targets, None);
    }
    let cfg = Cfg::new(&body);
    let tree = LoopTree::new(&cfg);
    assert_eq!(tree.depth_of(BlockId(DEPTH)), DEPTH);
    assert!(tree.ids().all(|id| !tree[id].is_reducible));
    assert_eq!(Liveness::new(&body, &cfg).live_out(BlockId(DEPTH)).count(), 1);
}
