//! The debug info that only one partition carries: the first to ask for it.
//!
//! Nodes go by their fingerprints here, so that a partition from the cache can take part without its metadata being
//! read. What a partition carries follows from its own contents and the answers to its claims. *Where* the rest is does
//! not reach its bitcode, so an edit that moves a type recompiles only the two partitions that lose and gain it.

use super::variables::Variables;
use ingot_bitcode::stable::Fingerprint;
use rustc_hash::FxHashSet;

/// What a partition asked for, and what it was told.
#[derive(Clone, Copy, PartialEq)]
pub enum Claim {
    /// The lists of a compile unit, whether it got them, and what has become of the unit's variables.
    Unit(Fingerprint, bool, Fingerprint),
    /// The definition of the C++ class with this identifier, and whether it got that.
    Class(Fingerprint, bool),
    /// The definition of a shared type, and whether it got that.
    Type(Fingerprint, bool),
    /// A C unit, whether an earlier partition has a names unit for it, and whether this one has.
    Names(Fingerprint, bool, bool),
}

ingot_bitcode::encodable!(
    enum Claim {
        Unit(unit, is_granted, variables),
        Class(identifier, is_granted),
        Type(identity, is_granted),
        Names(unit, has_earlier, has_own),
    }
);

pub struct Claims<'a> {
    variables: &'a Variables,
    taken: FxHashSet<Fingerprint>,
    /// The compile units that have a names unit.
    named: FxHashSet<Fingerprint>,
}

impl<'a> Claims<'a> {
    pub fn new(variables: &'a Variables) -> Self {
        Self { variables, taken: FxHashSet::default(), named: FxHashSet::default() }
    }

    /// Says whether the partition is the first to ask. The answers in `claim` do not matter.
    pub fn ask(&mut self, claim: Claim, log: &mut Vec<Claim>) -> bool {
        let answer = self.answer(claim);
        log.push(answer);
        self.take(answer);
        match answer {
            Claim::Unit(_, is_granted, _) | Claim::Class(_, is_granted) | Claim::Type(_, is_granted) => is_granted,
            Claim::Names(_, has_earlier, _) => !has_earlier,
        }
    }

    /// Makes an earlier link's claims again, if all would get the answers that they got then.
    pub fn repeat(&mut self, claims: &[Claim]) -> bool {
        let are_alike = claims.iter().all(|&claim| self.answer(claim) == claim);
        if are_alike {
            for &claim in claims {
                self.take(claim);
            }
        }
        are_alike
    }

    fn take(&mut self, claim: Claim) {
        match claim {
            Claim::Unit(it, true, _) | Claim::Class(it, true) | Claim::Type(it, true) => {
                self.taken.insert(it);
            }
            Claim::Names(unit, _, true) => {
                self.named.insert(unit);
            }
            _ => {}
        }
    }

    fn answer(&self, claim: Claim) -> Claim {
        match claim {
            Claim::Unit(unit, ..) => Claim::Unit(unit, !self.taken.contains(&unit), self.variables.state_hash(unit)),
            Claim::Class(identifier, _) => Claim::Class(identifier, !self.taken.contains(&identifier)),
            Claim::Type(identity, _) => Claim::Type(identity, !self.taken.contains(&identity)),
            Claim::Names(unit, _, has_own) => Claim::Names(unit, self.named.contains(&unit), has_own),
        }
    }
}
