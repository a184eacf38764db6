//! Peephole rules for integer comparisons.

use super::builder::low_bits;
use super::{Builder, Cond, Node, Op, Ty, Value};

impl Builder<'_> {
    pub(super) fn fold_compare(&mut self, node: &mut Node) -> Option<Value> {
        let Op::Cmp(mut cond) = node.op else { return None };
        if self.number(node.args[0]).is_some() {
            node.args.swap(0, 1);
            cond = cond.swapped();
            node.op = Op::Cmp(cond);
        }
        let [a, b, _] = node.args;
        if let Some(right) = self.number(b) {
            return self.fold_compare_with(cond, a, right);
        }
        if a == b {
            return Some(self.flag(cond.holds(0, 0)));
        }
        let left = self[a];
        let right = self[b];
        if left.op == Op::ZExt && right.op == Op::ZExt && self.ty(left.args[0]) == self.ty(right.args[0]) {
            return Some(self.compare(cond.unsigned(), left.args[0], right.args[0]));
        }
        None
    }

    fn flag(&mut self, holds: bool) -> Value {
        self.constant(Ty::I8, holds.into())
    }

    fn fold_compare_with(&mut self, cond: Cond, value: Value, right: i64) -> Option<Value> {
        if let Some(left) = self.number(value) {
            return Some(self.flag(cond.holds(left, right)));
        }
        let node = self[value];
        if let Some(holds) = decided_by_range(cond, &node, right) {
            return Some(self.flag(holds));
        }
        if node.bits == 1 {
            // It is not decided, so it holds for exactly one of 0 and 1.
            let flag = if node.op == Op::ZExt { node.args[0] } else { value };
            if self.ty(flag) == Ty::I8 {
                return Some(if cond.holds(1, right) { flag } else { self.invert(flag) });
            }
        }
        // A comparison with zero is a test.
        let with_zero = match (cond, right) {
            (Cond::SGt, -1) => Some(Cond::SGe),
            (Cond::SLe, -1) => Some(Cond::SLt),
            (Cond::SLt, 1) => Some(Cond::SLe),
            (Cond::SGe, 1) => Some(Cond::SGt),
            (Cond::ULt, 1) | (Cond::ULe, 0) => Some(Cond::Eq),
            (Cond::UGe, 1) | (Cond::UGt, 0) => Some(Cond::Ne),
            _ => None,
        };
        if let Some(cond) = with_zero {
            return Some(self.compare_with(cond, value, 0));
        }
        let [a, b, c] = node.args;
        match node.op {
            Op::Frame(..) if right == 0 && cond.is_equality() => Some(self.flag(cond == Cond::Ne)),
            Op::ZExt if right >= 0 && right as u64 <= self.ty(a).unsigned(-1) => {
                Some(self.compare_with(cond.unsigned(), a, right))
            }
            Op::SExt if self.ty(a).signed(right) == right => Some(self.compare_with(cond, a, right)),
            Op::Select if self.is_choice_of_constants(value, 2) => {
                let yes = self.compare_with(cond, b, right);
                let no = self.compare_with(cond, c, right);
                Some(self.select(a, yes, no))
            }
            _ => None,
        }
    }

    fn is_choice_of_constants(&self, value: Value, depth: u32) -> bool {
        let node = &self[value];
        match node.op {
            Op::Const(_) => true,
            Op::Select => depth > 0 && node.args[1..].iter().all(|&arm| self.is_choice_of_constants(arm, depth - 1)),
            _ => node.bits <= 1 && (node.ty == Ty::I8 || node.op == Op::ZExt),
        }
    }
}

/// The outcome, if it is the same for all values that the node can have.
fn decided_by_range(cond: Cond, node: &Node, right: i64) -> Option<bool> {
    let is_full = u32::from(node.bits) == node.ty.bits();
    let (least, most) = match (is_full, cond.is_signed()) {
        (false, _) => (0, low_bits(node.bits.into())),
        (true, false) => (0, -1),
        (true, true) => (!low_bits(node.ty.bits() - 1), low_bits(node.ty.bits() - 1)),
    };
    if cond.is_equality() {
        return (right as u64 > most as u64).then_some(cond == Cond::Ne);
    }
    let at_least = cond.holds(least, right);
    (at_least == cond.holds(most, right)).then_some(at_least)
}
