//! Promotes the indirect calls that a profile saw go mostly to a few functions. A compiler can do so only for targets in
//! the caller's own file.

use super::guarded_calls::{Promotion, can_be_promoted, can_be_target, may_call_indirectly, promote};
use crate::analysis::{CallTargets, Thresholds, name_hash};
use crate::engine::{Analysis, Code, Program, View};
use crate::session::Session;
use ingot_bitcode::encodable;
use ingot_bitcode::ir::{Attr, GlobalId, InstId, TypeId};
use rayon::prelude::*;
use rustc_hash::FxHashMap;

const MAX_TARGETS: usize = 3;
/// A target must take this share of the calls that the comparisons before it leave.
const MIN_SHARE: f64 = 0.3;

pub fn promote_profiled_calls(program: &mut Program<'_>, session: &mut Session<'_>) {
    let Some(thresholds) = Thresholds::of(program) else { return };
    let mut functions = program.functions();
    functions.retain(|&id| {
        program.is_transparent(id)
            && may_call_indirectly(program, id)
            && !program.function_attributes(id).has(Attr::OptimizeForSize)
    });
    let sites = program.analyze_all(&functions, |_| FindProfiledCalls);
    let by_hash = functions_by_hash(program);
    let mut all = Vec::new();
    for (id, sites) in functions.into_iter().zip(sites) {
        all.push((id, sites.iter().filter_map(|site| choose(program, site, &by_hash, thresholds)).collect()));
    }
    promote(program, session, all);
}

/// An instrumented profile knows a static function by its file too, and a sampled one by its name alone.
fn functions_by_hash(program: &Program<'_>) -> FxHashMap<u64, GlobalId> {
    let context = program.context;
    let mut functions: Vec<GlobalId> =
        program.live().filter(|&id| program.interface(id).function().is_some()).collect();
    // The last of several with one name wins, and it must not depend on the order of ids.
    functions.sort_by_key(|&id| (!program.facts(id).was_local, program.origin(id)));
    let kind = context.name("PGOFuncName");
    let hashes = functions.par_iter().flat_map_iter(|&id| {
        let node = program.interface(id).attachment(kind);
        let in_profile = node.and_then(|node| context.metadata_text(context.tuple_operands(node).next()?));
        [Some(program.source_name(id)), in_profile].into_iter().flatten().map(move |name| (name_hash(name), id))
    });
    hashes.collect::<Vec<_>>().into_iter().collect()
}

fn choose(
    program: &Program<'_>,
    site: &Site,
    by_hash: &FxHashMap<u64, GlobalId>,
    thresholds: Thresholds,
) -> Option<Promotion> {
    let mut promotion = Promotion { call: site.call, targets: Vec::new(), others: site.seen.total };
    for &(hash, count) in site.seen.targets.iter().take(MAX_TARGETS) {
        if count <= thresholds.cold || (count as f64) < MIN_SHARE * promotion.others as f64 {
            break;
        }
        let Some(&target) = by_hash.get(&hash).filter(|&&id| can_be_target(program, id, site.kind)) else { break };
        promotion.targets.push((target, count));
        promotion.others = promotion.others.saturating_sub(count);
    }
    (!promotion.targets.is_empty()).then_some(promotion)
}

struct FindProfiledCalls;

struct Site {
    call: InstId,
    /// Its signature and convention.
    kind: (TypeId, u16),
    seen: CallTargets,
}

encodable!(struct FindProfiledCalls);
encodable!(struct Site { call, kind, seen });

impl Analysis for FindProfiledCalls {
    type Output = Vec<Site>;
    const DEPENDS_ON_ID_ORDER: bool = false;

    fn run(&self, view: &View<'_>, _: GlobalId, code: &Code) -> Vec<Site> {
        let body = &*code.body;
        let calls = code.calls.iter().filter(|&&id| can_be_promoted(view, body, id));
        let sites = calls.filter_map(|&id| {
            let call = body[id].op.call()?;
            let seen = CallTargets::of(view.context, body, id)?;
            Some(Site { call: id, kind: (call.signature, call.convention), seen })
        });
        sites.collect()
    }
}
