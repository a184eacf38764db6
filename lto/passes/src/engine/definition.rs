//! A function that is in memory: its code to read, and its definition to change.

use ingot_bitcode::ir::{AttrsId, Body, Cfg, ConstId, InstId, MdId, Op, TypeId};
use std::sync::Arc;

/// A body, and what most queries need of its shape.
pub struct Code {
    pub body: Arc<Body>,
    /// The function's debug info.
    pub subprogram: Option<MdId>,
    pub cfg: Cfg,
    pub calls: Vec<InstId>,
    pub returns: Vec<InstId>,
}

impl Code {
    pub(super) fn new(body: Arc<Body>, subprogram: Option<MdId>) -> Self {
        let calls = body.inst_ids().filter(|&id| body[id].op.call().is_some()).collect();
        let returns = body.block_ids().map(|block| body.terminator(block)).filter(|&id| body[id].op == Op::Ret);
        Self { cfg: Cfg::new(&body), calls, returns: returns.collect(), body, subprogram }
    }
}

/// All of a function that a [`Transform`](super::Transform) can change.
#[derive(Clone)]
pub struct Definition {
    pub value_type: TypeId,
    pub attributes: AttrsId,
    pub personality: Option<ConstId>,
    pub subprogram: Option<MdId>,
    /// Shared with the program until [`Self::body_mut`] is called.
    pub body: Arc<Body>,
}

impl Definition {
    pub fn body_mut(&mut self) -> &mut Body {
        Arc::make_mut(&mut self.body)
    }
}
