//! How often each block of a function runs: its loop depth, whether it is on a rare path, and a relative count.

use crate::engine::View;
use ingot_bitcode::analysis::LoopTree;
use ingot_bitcode::ir::{Attr, BlockId, Body, Cfg, InstId, Name, Op};
use ingot_codegen::Heat;
use smallvec::SmallVec;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub enum Rarity {
    #[default]
    Usual,
    /// The source or the profile says so, or the block leads to a `cold` call.
    Unlikely,
    /// It runs only to report or unwind from a failure.
    Failing,
}

ingot_bitcode::encodable!(
    enum Rarity {
        Usual,
        Unlikely,
        Failing,
    }
);

pub struct Frequencies {
    depths: Vec<u8>,
    rarities: Vec<Rarity>,
    counts: Vec<f32>,
}

/// An edge with less than this share of its branch's weight is unlikely; `__builtin_expect` gives 1/2001.
const UNLIKELY_SHARE: f32 = 1.0 / 500.0;
/// How often a loop is assumed to go round when no weights say.
const ASSUMED_TRIPS: f32 = 8.0;
/// Deeper loops count as part of the one around them, which keeps the analysis linear.
const MAX_DEPTH: u32 = 8;

impl Frequencies {
    pub fn new(view: &View<'_>, body: &Body, cfg: &Cfg) -> Self {
        let loops = find_loops(cfg);
        let mut depths = vec![0; body.blocks.len()];
        loops.iter().flatten().for_each(|block| depths[block.index()] += 1);
        let fates = fates(view, body, cfg);
        let mut all =
            Self { depths, rarities: vec![Rarity::Failing; body.blocks.len()], counts: vec![0.0; body.blocks.len()] };
        all.rarities[0] = Rarity::Usual;
        let mut shares = vec![Shares::new(); body.blocks.len()];
        for &block in &cfg.order {
            shares[block.index()] = all.spread_rarity(view, body, &fates, block);
        }
        let mut trips = vec![1.0; body.blocks.len()];
        for blocks in loops.iter().rev() {
            let back = all.spread_counts(cfg, blocks, &shares, &trips);
            trips[blocks[0].index()] = 1.0 / (1.0 - back).max(1e-7);
        }
        all.spread_counts(cfg, &cfg.order, &shares, &trips);
        all
    }

    pub fn depth(&self, block: BlockId) -> u8 {
        self.depths[block.index()]
    }

    pub fn rarity(&self, block: BlockId) -> Rarity {
        self.rarities[block.index()]
    }

    /// How often the block runs per call of the function.
    pub fn count(&self, block: BlockId) -> f32 {
        self.counts[block.index()]
    }

    /// As [`Self::count`], except that any usual block of a loop counts as busy: the cases of an interpreter's
    /// `switch` each have a small share, and there is no telling which ones matter.
    pub fn intensity(&self, block: BlockId) -> f32 {
        let is_busy = self.depth(block) > 0 && self.rarity(block) == Rarity::Usual;
        self.count(block).max(if is_busy { 1.0 } else { 0.0 })
    }

    /// Passes a block's rarity on to its successors, and returns how its runs divide among them.
    fn spread_rarity(&mut self, view: &View<'_>, body: &Body, fates: &[Rarity], block: BlockId) -> Shares {
        let terminator = body.terminator(block);
        let weights = branch_weights(view, body, terminator).filter(|w| w.len() == body.successors(block).count());
        let stated_total = weights.as_ref().map(|weights| weights.iter().sum::<f32>());
        let mut shares = Shares::new();
        // Doom counts only where there was a choice: code that always ends in `abort` may still be the whole program.
        let best_fate = body.successors(block).map(|target| fates[target.index()]).min().unwrap_or_default();
        for (edge, target) in body.successors(block).enumerate() {
            let stated = weights.as_ref().zip(stated_total).map(|(weights, total)| weights[edge] / total);
            let rarity = match fates[target.index()] {
                _ if edge == 1 && matches!(body[terminator].op, Op::Invoke(_)) => Rarity::Failing,
                fate if fate > best_fate && stated.is_none_or(|share| share < 0.5) => fate,
                _ if stated.is_some_and(|share| share < UNLIKELY_SHARE) && self.depth(target) >= self.depth(block) => {
                    Rarity::Unlikely
                }
                _ => Rarity::Usual,
            };
            let guess = match rarity {
                Rarity::Usual if self.depth(target) < self.depth(block) => 1.0 / (ASSUMED_TRIPS - 1.0),
                Rarity::Usual => 1.0,
                _ => UNLIKELY_SHARE,
            };
            shares.push((target, stated.unwrap_or(guess)));
            self.rarities[target.index()] = self.rarity(target).min(rarity.max(self.rarity(block)));
        }
        let total: f32 = shares.iter().map(|(_, share)| share).sum();
        shares.iter_mut().for_each(|(_, share)| *share /= total);
        shares
    }

    /// Sends one run into the first of `blocks`, which are in reverse postorder, and returns how much comes back.
    fn spread_counts(&mut self, cfg: &Cfg, blocks: &[BlockId], shares: &[Shares], trips: &[f32]) -> f32 {
        blocks.iter().for_each(|block| self.counts[block.index()] = 0.0);
        self.counts[blocks[0].index()] = 1.0;
        let mut back = 0.0;
        for &block in blocks {
            self.counts[block.index()] *= trips[block.index()];
            for &(target, share) in &shares[block.index()] {
                if target == blocks[0] {
                    back += self.count(block) * share;
                } else if cfg.rank(target) > cfg.rank(block) {
                    self.counts[target.index()] += self.count(block) * share;
                }
            }
        }
        back
    }
}

type Shares = SmallVec<[(BlockId, f32); 2]>;

fn branch_weights(view: &View<'_>, body: &Body, terminator: InstId) -> Option<SmallVec<[f32; 2]>> {
    let context = view.context;
    let mut operands = context.tuple_operands(body.attachment(terminator, Name::PROF)?);
    (context.metadata_text(operands.next()?)? == b"branch_weights").then_some(())?;
    Some(operands.filter_map(|id| context.metadata_int(id)).map(|weight| (weight as f32).max(1e-3)).collect())
}

/// For each block, the least rare thing that must happen once it runs.
fn fates(view: &View<'_>, body: &Body, cfg: &Cfg) -> Vec<Rarity> {
    let mut fates = vec![Rarity::Usual; body.blocks.len()];
    for &block in cfg.order.iter().rev() {
        let calls = body[block].insts.iter().filter(|&&id| body[id].op.call().is_some());
        let own = calls.clone().map(|&id| call_rarity(view, body, id)).max().unwrap_or_default();
        let after = match body[body.terminator(block)].op {
            Op::Resume => Rarity::Failing,
            Op::Unreachable if calls.count() == 0 && !follows_invoke(body, cfg, block) => Rarity::Failing,
            Op::Invoke(_) => body.successors(block).next().map_or(own, |normal| fates[normal.index()]),
            _ => body.successors(block).map(|target| fates[target.index()]).min().unwrap_or_default(),
        };
        fates[block.index()] = own.max(after);
    }
    fates
}

fn follows_invoke(body: &Body, cfg: &Cfg, block: BlockId) -> bool {
    cfg.predecessors(block).iter().any(|&from| matches!(body[body.terminator(from)].op, Op::Invoke(_)))
}

fn call_rarity(view: &View<'_>, body: &Body, id: InstId) -> Rarity {
    let is_cold = view.call_has(body, id, Attr::Cold);
    let reports_failure = || view.callee(body, id).is_some_and(|callee| view.facts(callee).heat == Heat::Failing);
    match view.call_has(body, id, Attr::NoReturn) {
        true if is_cold || reports_failure() => Rarity::Failing,
        false if is_cold => Rarity::Unlikely,
        _ => Rarity::Usual,
    }
}

/// The blocks of each loop of up to [`MAX_DEPTH`] in reverse postorder, outer loops first.
fn find_loops(cfg: &Cfg) -> Vec<Vec<BlockId>> {
    let tree = LoopTree::new(cfg);
    let mut loops = Vec::new();
    for id in tree.ids().filter(|&id| tree[id].depth <= MAX_DEPTH) {
        let mut blocks = tree.blocks(id).to_vec();
        blocks.sort_unstable_by_key(|&block| cfg.rank(block));
        loops.push(blocks);
    }
    loops
}
