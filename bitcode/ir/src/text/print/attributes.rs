//! Attributes and calling conventions.

use super::writer::Writer;
use crate::ir::{Attr, Attribute, AttributeSet, AttrsId, Dialect, Name, Slot};
use crate::text::numbers::decode_range;
use crate::text::words::{self, MEMORY_ACCESSES, MEMORY_PLACES, OTHER_MEMORY, TARGET_MEMORY};
use smallvec::SmallVec;

/// Each attribute's position in [`Attr::ALL`], by its code.
const RANKS: [u8; 128] = {
    let mut ranks = [0; 128];
    let mut rank = 0;
    while rank < Attr::ALL.len() {
        ranks[Attr::ALL[rank] as usize] = rank as u8;
        rank += 1;
    }
    ranks
};

impl Writer<'_> {
    pub fn convention(&mut self, convention: u16) -> &mut Self {
        match words::CONVENTIONS.word(convention) {
            _ if convention == 0 => self,
            _ if words::RISCV_VLS.contains(&convention) => {
                self.put(" riscv_vls_cc(").number(32u32 << (convention - words::RISCV_VLS.start())).put(")")
            }
            "" => self.put(" cc").number(convention),
            word => self.word(word),
        }
    }

    pub fn attribute_group(&mut self, list: AttrsId) -> &mut Self {
        match self.slots.group_numbers.get(&list) {
            Some(number) => self.put(" #").number(number),
            None => self,
        }
    }

    pub fn attributes_of(&mut self, list: AttrsId, slot: Slot) -> &mut Self {
        self.attributes(self.context.attributes(list, slot), false)
    }

    /// Each after a space.
    pub fn attributes(&mut self, set: &AttributeSet, in_group: bool) -> &mut Self {
        let dialect = self.dialect();
        let rank = |kind: Attr| (kind.form_in(dialect), RANKS[kind as usize]);
        let mut sorted: SmallVec<[&Attribute; 8]> = set.all().iter().collect();
        sorted.sort_by_key(|attribute| (attribute.kind().is_none(), attribute.kind().map(rank)));
        for attribute in sorted {
            self.put(" ").put(attribute.kind().map_or("", Attr::keyword));
            match *attribute {
                Attribute::Flag(_) => continue,
                Attribute::Text(key, Name::EMPTY) => self.quoted_name(key),
                Attribute::Text(key, value) => self.quoted_name(key).put("=").quoted_name(value),
                Attribute::Type(_, ty) => self.put("(").ty(ty).put(")"),
                Attribute::Int(kind, value) => self.argument(kind, value, in_group),
                Attribute::Range(_, ref fields) => {
                    self.put("(i").number(fields[0]).put(" ").range(&mut &fields[1..], fields[0]).put(")")
                }
                Attribute::RangeList(_, ref fields) => {
                    let mut rest = &fields[2..];
                    self.put("(").list(0..fields[0], |it, _| it.put("(").range(&mut rest, fields[1]).put(")")).put(")")
                }
            };
        }
        self
    }

    pub fn range(&mut self, fields: &mut &[u64], bits: u64) -> &mut Self {
        self.list(decode_range(fields, bits).into_iter().flatten(), Self::number)
    }

    fn argument(&mut self, kind: Attr, value: u64, in_group: bool) -> &mut Self {
        let high = value >> 32;
        let low = value as u32;
        match kind {
            _ if kind.former_flag().is_some_and(|(implied, _)| value == implied) => self,
            Attr::DenormalFpEnv => self.put("(").denormal_modes(value & 15, value >> 4 & 15).put(")"),
            Attr::Alignment | Attr::StackAlignment if in_group => self.put("=").number(value),
            Attr::Alignment => self.put(" ").number(value),
            Attr::UwTable => self.put_if(value == 1, "(sync)"),
            Attr::AllocSize if low == u32::MAX => self.put("(").number(high).put(")"),
            Attr::AllocSize | Attr::VscaleRange => self.put("(").number(high).put(",").number(low).put(")"),
            Attr::AllocKind => self.put("(\"").put(&words::ALLOCATION_KINDS.split(value).0.join(",")).put("\")"),
            Attr::NoFpClass => self.put("(").put(&words::FLOAT_CLASSES.split(value).0.join(" ")).put(")"),
            Attr::Captures => {
                let other = value >> 4 & 15;
                let returned = value & 15;
                self.put("(");
                if other != 0 || other == returned {
                    self.captures(other).put_if(other != returned, ", ");
                }
                if other != returned {
                    self.put("ret: ").captures(returned);
                }
                self.put(")")
            }
            Attr::Memory => {
                let access = |shift: u64| MEMORY_ACCESSES.word(value >> shift & 3);
                let other = access(OTHER_MEMORY);
                let mut places = MEMORY_PLACES.0.to_vec();
                let (target, target_bits) = TARGET_MEMORY;
                let first = target_bits.trailing_zeros().into();
                if self.dialect() >= Dialect::TARGET_MEMORY
                    && value & (target_bits * 3) == target_bits * (value >> first & 3)
                {
                    places.retain(|&(shift, _)| shift < first);
                    places.push((first, target));
                }
                let differing = places.into_iter().filter(|&(shift, _)| access(shift) != other);
                let mut parts: Vec<_> = differing.map(|(shift, place)| format!("{place}: {}", access(shift))).collect();
                if other != "none" || parts.is_empty() {
                    parts.insert(0, other.to_owned());
                }
                self.put("(").put(&parts.join(", ")).put(")")
            }
            _ => self.put("(").number(value).put(")"),
        }
    }

    fn denormal_modes(&mut self, general: u64, float: u64) -> &mut Self {
        if general == float {
            return self.denormal_mode(general);
        }
        if general != 0 {
            self.denormal_mode(general).put(", ");
        }
        self.put("float: ").denormal_mode(float)
    }

    fn denormal_mode(&mut self, mode: u64) -> &mut Self {
        let outputs = mode & 3;
        let inputs = mode >> 2;
        self.put(words::DENORMALS.word(outputs));
        self.put_if(inputs != outputs, "|").put_if(inputs != outputs, words::DENORMALS.word(inputs))
    }

    fn captures(&mut self, bits: u64) -> &mut Self {
        self.put_if(bits == 0, "none").list(words::CAPTURES.split(bits).0, Self::put)
    }
}
