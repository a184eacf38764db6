//! How often each block of a function runs: its loop depth, whether it is on a cold path, and a relative count.
//!
//! Coldness first flows backwards, from cold calls and failures to the blocks that cannot avoid them. It then flows
//! forwards: an edge is cold if it leads to something colder than its branch could have chosen, or if the weights say
//! so, and a block is as cold as its warmest way in. Each edge gets a probability from the weights or its coldness.

use crate::engine::{Code, View};
use ingot_bitcode::analysis::{BlockCounts, LoopTree};
use ingot_bitcode::ir::{Attr, BlockId, Body, Cfg, InstId, Name, Op};
use ingot_codegen::Heat;
use smallvec::SmallVec;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub enum Coldness {
    #[default]
    Normal,
    /// The source or the profile says so, or the block leads to a `cold` call.
    Unlikely,
    /// It runs only to report or unwind from a failure.
    Failing,
}

ingot_bitcode::encodable!(
    enum Coldness {
        Normal,
        Unlikely,
        Failing,
    }
);

pub struct Frequencies {
    paths: Paths,
    counts: BlockCounts,
}

/// What is known of each block before its count.
struct Paths {
    depths: Vec<u8>,
    coldness: Vec<Coldness>,
}

/// An edge with less than this share of its branch's weight is unlikely; `__builtin_expect` gives 1/2001.
const UNLIKELY_SHARE: f32 = 1.0 / 500.0;
/// How often a loop is assumed to go round when no weights say.
const ASSUMED_TRIPS: f32 = 8.0;
/// Keeps weights that are all zero from dividing by zero.
const MIN_WEIGHT: f32 = 1e-3;

impl Frequencies {
    pub fn new(view: &View<'_>, body: &Body, cfg: &Cfg) -> Self {
        let loops = LoopTree::new(cfg);
        let depth = |block| loops.depth_of(BlockId::new(block)).min(BlockCounts::MAX_DEPTH) as u8;
        let ahead = coldness_ahead(view, body, cfg);
        let mut paths = Paths {
            depths: (0..body.blocks.len()).map(depth).collect(),
            coldness: vec![Coldness::Failing; body.blocks.len()],
        };
        paths.coldness[0] = Coldness::Normal;
        let mut shares = vec![Shares::new(); body.blocks.len()];
        for &block in &cfg.order {
            shares[block.index()] = paths.spread_coldness(view, body, &ahead, block);
        }
        Self { paths, counts: BlockCounts::new(cfg, &loops, |block| &shares[block.index()]) }
    }

    pub fn depth(&self, block: BlockId) -> u8 {
        self.paths.depth(block)
    }

    pub fn coldness(&self, block: BlockId) -> Coldness {
        self.paths.coldness(block)
    }

    /// How often the block runs per call of the function.
    pub fn count(&self, block: BlockId) -> f32 {
        self.counts.count(block)
    }

    /// As [`Self::count`], without the runs that come from the end of the block's own loop.
    pub fn entries(&self, block: BlockId) -> f32 {
        self.counts.entries(block)
    }

    /// As [`Self::count`], except that any normal block of a loop counts as busy: the cases of an interpreter's
    /// `switch` each have a small share, and there is no telling which ones matter.
    pub fn intensity(&self, block: BlockId) -> f32 {
        let is_busy = self.depth(block) > 0 && self.coldness(block) == Coldness::Normal;
        self.count(block).max(if is_busy { 1.0 } else { 0.0 })
    }

    /// The calls that are on no cold path, each with its [`Self::intensity`].
    pub fn of_warm_calls(view: &View<'_>, Code { body, cfg, .. }: &Code) -> Vec<(InstId, f32)> {
        let frequencies = Self::new(view, body, cfg);
        let mut calls = Vec::new();
        for &block in cfg.order.iter().filter(|&&block| frequencies.coldness(block) == Coldness::Normal) {
            let in_block = body[block].insts.iter().filter(|&&id| body[id].op.call().is_some());
            calls.extend(in_block.map(|&id| (id, frequencies.intensity(block))));
        }
        calls
    }
}

impl Paths {
    fn depth(&self, block: BlockId) -> u8 {
        self.depths[block.index()]
    }

    fn coldness(&self, block: BlockId) -> Coldness {
        self.coldness[block.index()]
    }

    /// Passes a block's coldness on to its successors, and returns how its runs divide among them.
    fn spread_coldness(&mut self, view: &View<'_>, body: &Body, ahead: &[Coldness], block: BlockId) -> Shares {
        let terminator = body.terminator(block);
        let weights = branch_weights(view, body, terminator).filter(|w| w.len() == body.successors(block).count());
        let total_weight: f32 = weights.iter().flatten().sum();
        let mut shares = Shares::new();
        // What lies ahead counts only where there was a choice: code that always ends in `abort` may be the whole
        // program.
        let warmest = body.successors(block).map(|target| ahead[target.index()]).min().unwrap_or_default();
        for (edge, target) in body.successors(block).enumerate() {
            let stated = weights.as_ref().map(|weights| weights[edge] / total_weight);
            let unwinds = edge == 1 && matches!(body[terminator].op, Op::Invoke(_));
            let coldness = if unwinds {
                Coldness::Failing
            } else if ahead[target.index()] > warmest && stated.is_none_or(|share| share < 0.5) {
                ahead[target.index()]
            } else if stated.is_some_and(|share| share < UNLIKELY_SHARE) && self.depth(target) >= self.depth(block) {
                Coldness::Unlikely
            } else {
                Coldness::Normal
            };
            let guess = match coldness {
                Coldness::Normal if self.depth(target) < self.depth(block) => 1.0 / (ASSUMED_TRIPS - 1.0),
                Coldness::Normal => 1.0,
                _ => UNLIKELY_SHARE,
            };
            shares.push((target, stated.unwrap_or(guess)));
            self.coldness[target.index()] = self.coldness(target).min(coldness.max(self.coldness(block)));
        }
        let total: f32 = shares.iter().map(|(_, share)| share).sum();
        for (_, share) in &mut shares {
            *share /= total;
        }
        shares
    }
}

type Shares = SmallVec<[(BlockId, f32); 2]>;

fn branch_weights(view: &View<'_>, body: &Body, terminator: InstId) -> Option<SmallVec<[f32; 2]>> {
    let context = view.context;
    let mut operands = context.tuple_operands(body.attachment(terminator, Name::PROF)?);
    if context.metadata_text(operands.next()?)? != b"branch_weights" {
        return None;
    }
    Some(operands.filter_map(|id| context.metadata_int(id)).map(|weight| (weight as f32).max(MIN_WEIGHT)).collect())
}

/// For each block, the coldest thing that must happen once it runs, whichever path is taken.
fn coldness_ahead(view: &View<'_>, body: &Body, cfg: &Cfg) -> Vec<Coldness> {
    let mut ahead = vec![Coldness::Normal; body.blocks.len()];
    for &block in cfg.order.iter().rev() {
        let calls = body[block].insts.iter().filter(|&&id| body[id].op.call().is_some());
        let own = calls.clone().map(|&id| call_coldness(view, body, id)).max().unwrap_or_default();
        let after = match body[body.terminator(block)].op {
            Op::Resume => Coldness::Failing,
            Op::Unreachable if calls.count() == 0 && !follows_invoke(body, cfg, block) => Coldness::Failing,
            Op::Invoke(_) => body.successors(block).next().map_or(own, |normal| ahead[normal.index()]),
            _ => body.successors(block).map(|target| ahead[target.index()]).min().unwrap_or_default(),
        };
        ahead[block.index()] = own.max(after);
    }
    ahead
}

fn follows_invoke(body: &Body, cfg: &Cfg, block: BlockId) -> bool {
    cfg.predecessors(block).iter().any(|&from| matches!(body[body.terminator(from)].op, Op::Invoke(_)))
}

fn call_coldness(view: &View<'_>, body: &Body, id: InstId) -> Coldness {
    let is_cold = view.call_has(body, id, Attr::Cold);
    let reports_failure = || view.callee(body, id).is_some_and(|callee| view.facts(callee).heat == Heat::Failing);
    let never_returns = view.call_has(body, id, Attr::NoReturn);
    if never_returns && (is_cold || reports_failure()) {
        Coldness::Failing
    } else if is_cold {
        Coldness::Unlikely
    } else {
        Coldness::Normal
    }
}
