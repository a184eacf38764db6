//! Promotes the busy indirect calls for which the whole program offers only one or two targets: virtual calls of C++,
//! calls of Rust's trait objects, and calls through C's function pointers. It needs no type metadata.
//!
//! Every use of a function's address is filed under the function's type and the *slot* that the address goes to: an
//! offset in a vtable, an offset in any other structure, or none. A call's candidates are the functions of its type in
//! the slot that it loads. That is only a guess, since native code and plugins have functions too, so the indirect call
//! stays behind a comparison. It pays only if the target is then inlined, and so only small targets are promoted.

use super::guarded_calls::{Promotion, can_be_promoted, can_be_target, may_call_indirectly, promote};
use crate::analysis::{Frequencies, function_size, split_address};
use crate::engine::{Analysis, Code, Program, View};
use crate::session::Session;
use ingot_bitcode::encodable;
use ingot_bitcode::ir::{self, Attr, Body, ConstId, ConstKind, GlobalId, InstId, Op, Type, TypeId, Value};
use ingot_codegen::{Heat, Level};
use rayon::prelude::*;
use rustc_hash::FxHashMap;

/// How often a call must be expected to run for each entry into the program.
const MIN_RUNS: f32 = 2.0;
const MAX_TARGET_SIZE: u32 = 24;
const MAX_CANDIDATES: usize = 2;
/// A longer list is not searched for the few that fit the call's class.
const MAX_SEARCHED: usize = 64;
/// How much likelier a candidate is taken to be than a function that the link cannot see.
const ODDS: u64 = 30;

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Slot {
    /// An offset from the address point.
    Virtual(u64),
    Field(u64),
    Unknown,
}

encodable!(
    enum Slot {
        Virtual(offset),
        Field(offset),
        Unknown,
    }
);

pub fn promote_likely_calls(program: &mut Program<'_>, session: &mut Session<'_>) {
    if matches!(session.config.level, Level::O1 | Level::Os) {
        return;
    }
    session.ensure_heat(program);
    let mut functions = program.functions();
    functions.retain(|&id| {
        program.is_transparent(id)
            && may_call_indirectly(program, id)
            && program.facts(id).heat >= Heat::Once
            && program.entry_count(id).is_none()
            && !program.function_attributes(id).has(Attr::OptimizeForSize)
    });
    let mut sites = program.analyze_all(&functions, |_| FindIndirectCalls);
    for (&id, sites) in functions.iter().zip(&mut sites) {
        sites.retain(|site| site.intensity * program.untracked(id).activity.max(1.0) >= MIN_RUNS);
    }
    if sites.iter().all(Vec::is_empty) {
        return;
    }
    let candidates = Candidates::new(program);
    let all = functions
        .par_iter()
        .zip(sites)
        .map(|(&id, sites)| (id, sites.iter().filter_map(|site| choose(program, site, &candidates)).collect()));
    promote(program, session, all.collect());
}

fn choose(program: &Program<'_>, site: &Site, candidates: &Candidates) -> Option<Promotion> {
    let mut targets = candidates.of(program, site)?;
    targets.retain(|&id| {
        can_be_target(program, id, site.kind)
            && program.has_exact_body(id)
            && !program.function_attributes(id).has_any(&[Attr::NoInline, Attr::Cold, Attr::NoReturn])
            && function_size(program, id) <= Some(MAX_TARGET_SIZE)
    });
    let targets: Vec<_> = targets.into_iter().map(|id| (id, ODDS)).collect();
    (!targets.is_empty()).then_some(Promotion { call: site.call, targets, others: 1 })
}

/// The functions whose addresses go to each slot, by their signatures.
struct Candidates {
    by_slot: FxHashMap<(TypeId, Slot), Vec<GlobalId>>,
    anywhere: FxHashMap<TypeId, Vec<GlobalId>>,
}

impl Candidates {
    fn new(program: &Program<'_>) -> Self {
        let users: Vec<GlobalId> = program.live().collect();
        let mut uses: Vec<(GlobalId, Slot)> = users.par_iter().flat_map_iter(|&id| address_uses(program, id)).collect();
        uses.sort_by_key(|&(id, _)| program.origin(id));
        let mut all = Self { by_slot: FxHashMap::default(), anywhere: FxHashMap::default() };
        for (id, slot) in uses {
            let signature = program.interface(id).value_type;
            push_new(all.by_slot.entry((signature, slot)).or_default(), id);
            if !matches!(slot, Slot::Virtual(_)) {
                push_new(all.anywhere.entry(signature).or_default(), id);
            }
        }
        all
    }

    /// `None` if there are too many.
    fn of(&self, program: &Program<'_>, site: &Site) -> Option<Vec<GlobalId>> {
        let (signature, _) = site.kind;
        let in_slot = |slot| self.by_slot.get(&(signature, slot)).map_or(&[][..], Vec::as_slice);
        let lists: [&[GlobalId]; 2] = match site.slot {
            Slot::Virtual(offset) if !in_slot(site.slot).is_empty() => [in_slot(Slot::Virtual(offset)), &[]],
            // C's tables of operations are reached in the same way as vtables.
            Slot::Virtual(offset) | Slot::Field(offset) => [in_slot(Slot::Field(offset)), in_slot(Slot::Unknown)],
            Slot::Unknown => [self.anywhere.get(&signature)?, &[]],
        };
        if lists.iter().any(|list| list.len() > MAX_SEARCHED) {
            return None;
        }
        let mut found = Vec::new();
        for &id in lists.into_iter().flatten() {
            // A method's object is at least as large as the base class that the caller knows.
            let this = program.context.attributes(program.interface(id).attributes, ir::Slot::Parameter(0));
            let fits = this.int(Attr::Dereferenceable).is_none_or(|size| size >= site.object_size);
            if fits && !found.contains(&id) {
                found.push(id);
            }
        }
        (found.len() <= MAX_CANDIDATES).then_some(found)
    }
}

/// The uses of one function come together.
fn push_new(list: &mut Vec<GlobalId>, id: GlobalId) {
    if list.last() != Some(&id) {
        list.push(id);
    }
}

fn is_function(view: &View<'_>, id: GlobalId) -> bool {
    view.interface(id).function().is_some()
}

/// The functions whose addresses a global uses, and the slots that it puts them into.
fn address_uses(program: &Program<'_>, user: GlobalId) -> Vec<(GlobalId, Slot)> {
    let view = &program.view();
    let mut uses = Vec::new();
    if let Some(value) = program.interface(user).initializer() {
        let is_vtable = [b"_ZTV", b"_ZTC"].iter().any(|prefix| program.name(user).starts_with(*prefix));
        find_in_data(view, value, Slot::Unknown, is_vtable, &mut uses);
    } else if program.summary(user).is_some_and(|it| it.addressed.iter().any(|&id| is_function(view, id))) {
        uses = program.analyze(user, &FindAddressUses).unwrap_or_default();
    }
    uses
}

fn find_in_data(view: &View<'_>, id: ConstId, slot: Slot, is_vtable: bool, uses: &mut Vec<(GlobalId, Slot)>) {
    let context = view.context;
    let constant = context.constant(id);
    let members = match &constant.kind {
        &ConstKind::Global(global) if is_function(view, global) => return uses.push((global, slot)),
        ConstKind::Aggregate(members) => members,
        _ => return,
    };
    let Some(layout) = view.layout.of(context, constant.ty) else { return };
    let is_struct = matches!(context.ty(constant.ty), Type::Struct { .. });
    let start = if let Slot::Field(start) = slot { start } else { 0 };
    // The offset to the top and the type info come before the address point.
    let address_point = 2;
    for (index, &member) in members.iter().enumerate() {
        let slot = if is_struct {
            Slot::Field(start + layout.offsets[index])
        } else if is_vtable {
            Slot::Virtual((index as u64).saturating_sub(address_point) * layout.size / members.len() as u64)
        } else {
            Slot::Unknown
        };
        find_in_data(view, member, slot, is_vtable, uses);
    }
}

struct FindAddressUses;

encodable!(struct FindAddressUses);

impl Analysis for FindAddressUses {
    type Output = Vec<(GlobalId, Slot)>;
    const DEPENDS_ON_ID_ORDER: bool = false;

    fn run(&self, view: &View<'_>, _: GlobalId, Code { body, .. }: &Code) -> Self::Output {
        let mut uses = Vec::new();
        for id in body.inst_ids().filter(|&id| !matches!(body[id].op, Op::Debug(_) | Op::Compare(..))) {
            let operands = &body.operands(id)[usize::from(body[id].op.call().is_some())..];
            for function in operands.iter().filter_map(|&it| view.as_global(it)).filter(|&it| is_function(view, it)) {
                let slot = match body[id].op {
                    Op::Store(_) => field_at(view, body, operands[0]),
                    _ => Slot::Unknown,
                };
                uses.push((function, slot));
            }
        }
        uses
    }
}

/// An address that is not a pointer plus a constant may be in an array, or in a variable of its own.
fn field_at(view: &View<'_>, body: &Body, address: Value) -> Slot {
    let (base, offset) = split_address(view, body, address);
    let is_element = base.as_inst().is_some_and(|id| matches!(body[id].op, Op::Gep { .. }));
    match u64::try_from(offset) {
        Ok(0) if is_element || base.as_constant().is_some() => Slot::Unknown,
        Ok(offset) => Slot::Field(offset),
        Err(_) => Slot::Unknown,
    }
}

struct FindIndirectCalls;

struct Site {
    call: InstId,
    /// Its signature and convention.
    kind: (TypeId, u16),
    slot: Slot,
    /// What is known to lie behind its first argument.
    object_size: u64,
    intensity: f32,
}

encodable!(struct FindIndirectCalls);
encodable!(struct Site { call, kind, slot, object_size, intensity });

impl Analysis for FindIndirectCalls {
    type Output = Vec<Site>;
    const DEPENDS_ON_ID_ORDER: bool = false;

    fn run(&self, view: &View<'_>, _: GlobalId, code: &Code) -> Vec<Site> {
        let body = &*code.body;
        let mut sites = Vec::new();
        for (id, intensity) in Frequencies::of_warm_calls(view, code) {
            let Some(call) = body[id].op.call().filter(|_| can_be_promoted(view, body, id)) else { continue };
            let this = view.context.attributes(call.attributes, ir::Slot::Parameter(0));
            sites.push(Site {
                call: id,
                kind: (call.signature, call.convention),
                slot: slot_of_call(view, body, id),
                object_size: this.int(Attr::Dereferenceable).unwrap_or(0),
                intensity,
            });
        }
        sites
    }
}

fn slot_of_call(view: &View<'_>, body: &Body, call: InstId) -> Slot {
    let source_of = |value: Value| {
        let load = value.as_inst().filter(|&id| matches!(body[id].op, Op::Load(_)))?;
        Some(body.operands(load)[0])
    };
    let Some(address) = source_of(body.operands(call)[0]) else { return Slot::Unknown };
    let (table, _) = split_address(view, body, address);
    // A result in memory comes before `this`.
    let is_of_argument =
        source_of(table).is_some_and(|object| body.arguments(call).iter().take(2).any(|&it| it == object));
    match field_at(view, body, address) {
        Slot::Field(offset) if is_of_argument => Slot::Virtual(offset),
        slot => slot,
    }
}
