//! Names literals by their contents.
//!
//! A compiler numbers the strings and tables that it makes up, in order. Under those names, one new string would change
//! every later function of its file, and each partition that holds one.

use super::symbols::Symbols;
use super::unit::Unit;
use crate::engine::Program;
use ingot_bitcode::ir::{ConstId, ConstKind, Context, GlobalId, Linkage};
use ingot_bitcode::read::ModuleReader;
use rayon::prelude::*;
use rustc_hash::{FxHashMap, FxHashSet};
use twox_hash::XxHash3_64;

const MAX_INNER_BYTES: usize = 256;

/// What is left of a made-up name without its number. `None` if the name is not of that kind.
fn stem(name: &[u8]) -> Option<&[u8]> {
    let digits = name.iter().rev().take_while(|byte| byte.is_ascii_digit()).count();
    match name {
        b"" => Some(b"anon"),
        b".str" => Some(name),
        _ if digits == 0 => None,
        _ => name[..name.len() - digits].strip_suffix(b"."),
    }
}

/// `numbers` come from [`Literals::number`]. This must precede all queries, since a name is part of an interface, and
/// must follow the ties to assembly, which need the old names.
pub fn rename_literals(program: &mut Program<'_>, numbers: &[Option<u32>]) {
    let context = program.context;
    let renamed = numbers.par_iter().enumerate().filter_map(|(index, &number)| {
        let id = GlobalId::new(index);
        let number = number?;
        let facts = program.facts(id);
        if !facts.live || facts.pinned || facts.used.is_some() {
            return None;
        }
        Some((id, context.name([stem(program.name(id))?, format!(".h{number:x}").as_bytes()].concat())))
    });
    for (id, name) in renamed.collect::<Vec<_>>() {
        program.untracked_mut(id).source_name = Some(program.interface(id).name);
        program.interface_mut(id).name = name;
    }
}

pub struct Literals<'a> {
    pub context: &'a Context,
    pub units: &'a [Unit<'a>],
    pub symbols: &'a Symbols<'a>,
    pub readers: &'a [ModuleReader<'a>],
}

impl Literals<'_> {
    /// For each global that is a literal, a number that no other of its module has.
    pub fn number(&self) -> Vec<Option<u32>> {
        let found = (0..self.units.len()).into_par_iter().flat_map_iter(|unit| self.number_in(unit));
        let mut numbers = vec![None; self.symbols.entries.len()];
        for (id, number) in found.collect::<Vec<_>>() {
            numbers[id.index()] = Some(number);
        }
        numbers
    }

    fn number_in(&self, unit: usize) -> Vec<(GlobalId, u32)> {
        let mut copies = FxHashMap::<u64, u64>::default();
        let mut taken = FxHashSet::default();
        let mut numbers = Vec::new();
        for &id in &self.symbols.ids[unit] {
            let Some(value) = self.literal(id) else { continue };
            let hash = self.hash(value);
            // Equal literals are told apart by their order.
            let copy = copies.entry(hash).or_default();
            loop {
                *copy += 1;
                let number = XxHash3_64::oneshot_with_seed(hash, &copy.to_le_bytes()) as u32;
                if taken.insert(number) {
                    numbers.push((id, number));
                    break;
                }
            }
        }
        numbers
    }

    /// The value of a global, if it is a literal.
    fn literal(&self, id: GlobalId) -> Option<ConstId> {
        let (unit, index) = self.symbols.entries[id.index()].record?;
        let record = &self.units[unit as usize].outline.globals[index as usize];
        if record.linkage != Linkage::Private || record.comdat.is_some() || stem(record.name).is_none() {
            return None;
        }
        self.readers[unit as usize].initializer(index as usize)
    }

    /// It need only tell most values apart, so it leaves out types, and all but the start of a string that it points
    /// at.
    fn hash(&self, value: ConstId) -> u64 {
        let context = self.context;
        let mut hash = 0;
        context.walk_constant(value, |part| {
            let mut add = |bytes: &[u8]| hash = XxHash3_64::oneshot_with_seed(hash, bytes);
            match &part.kind {
                ConstKind::Data(bytes) => add(bytes),
                ConstKind::Int([low, _]) | ConstKind::Float([low, _]) => add(&low.to_le_bytes()),
                &ConstKind::Global(id) => match (self.literal(id), self.symbols.entries[id.index()].record) {
                    (Some(inner), _) if let ConstKind::Data(text) = &context.constant(inner).kind => {
                        add(&text[..text.len().min(MAX_INNER_BYTES)]);
                    }
                    (None, Some((unit, index))) => add(self.units[unit as usize].outline.globals[index as usize].name),
                    _ => {}
                },
                _ => {}
            }
        });
        hash
    }
}
