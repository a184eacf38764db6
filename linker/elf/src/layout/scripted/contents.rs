//! Runs the statements inside one output section.

use super::evaluate::{Evaluator, align, checked_alignment};
use crate::program::NO_RULE;
use crate::script::{OutputDescription, Statement};
use crate::sections::{Chunk, Member, OutputSection};

/// The most bytes of filling that are one unit of writing.
const FILL_STEP: u64 = 1 << 20;
const MAX_FILL: u64 = 1 << 36;

pub struct Contents<'c, 'm, 'a> {
    pub evaluator: &'c mut Evaluator<'m, 'a>,
    pub section: &'c mut OutputSection<'a>,
    pub fill: Option<[u8; 8]>,
}

impl<'a> Contents<'_, '_, 'a> {
    pub fn place(mut self, output: &OutputDescription<'a>, mut members: &[Member]) {
        let pattern = |value: u64| (u64::from(value as u32) * 0x1_0000_0001).to_be_bytes();
        self.evaluator.within = Some(self.section.name);
        self.fill = output.fill.as_ref().map(|fill| pattern(self.evaluator.value(fill)));
        let forced = output.member_alignment.as_ref().map(|it| checked_alignment(self.evaluator, it));
        for statement in &output.statements {
            match statement {
                &Statement::Inputs(rule) => {
                    let taken = members.split_off(..members.partition_point(|member| member.rule <= rule));
                    self.add_members(taken.unwrap_or_default(), forced);
                }
                Statement::Data(width, value) => {
                    let bytes = self.evaluator.value(value).to_le_bytes();
                    self.add(Chunk::Pattern(bytes), *width);
                }
                Statement::Fill(value) => self.fill = Some(pattern(self.evaluator.value(value))),
                Statement::Move(target) => {
                    let value = self.evaluator.value(target);
                    let start = self.section.address;
                    // A plain number too small to be an address in the section is an offset in it.
                    let is_offset = value < start && !target.expression.uses_location();
                    let address = if is_offset { start.wrapping_add(value) } else { value };
                    if address < self.evaluator.dot {
                        self.evaluator.errors.push(target.location.error("the location counter cannot move backwards"));
                    }
                    self.advance_to(address.max(self.evaluator.dot));
                }
                other => self.evaluator.execute(other),
            }
        }
        self.add_members(members, forced);
        self.evaluator.within = None;
        self.section.size = self.evaluator.dot.wrapping_sub(self.section.address);
    }

    fn add_members(&mut self, members: &[Member], forced_alignment: Option<u64>) {
        for member in members {
            let alignment = match (forced_alignment, member.chunk) {
                (Some(forced), Chunk::Input(_)) => forced,
                _ => 1 << member.alignment_log2,
            };
            self.advance_to(align(self.evaluator.dot, alignment));
            self.add(member.chunk, member.size);
        }
    }

    fn advance_to(&mut self, address: u64) {
        if let Some(fill) = self.fill
            && address.wrapping_sub(self.evaluator.dot) < MAX_FILL
        {
            while self.evaluator.dot != address {
                self.add(Chunk::Pattern(fill), address.wrapping_sub(self.evaluator.dot).min(FILL_STEP));
            }
        }
        self.evaluator.dot = address;
    }

    fn add(&mut self, chunk: Chunk, size: u64) {
        let offset = self.evaluator.dot.wrapping_sub(self.section.address);
        self.section.members.push(Member { chunk, offset, size, rule: NO_RULE, alignment_log2: 0 });
        self.evaluator.dot = self.evaluator.dot.wrapping_add(size);
    }
}
