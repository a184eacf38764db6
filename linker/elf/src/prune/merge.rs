//! Keeps one copy of each string and constant of the mergeable sections.
//!
//! The first occurrence of a piece owns it, and each section shrinks to the pieces that it owns. From there on a
//! merged section is laid out like any other. Threads divide the work by hash, and since "first" does not depend
//! on that division, neither does the output. A loaded string that ends another string is stored inside it.

use super::gc::Liveness;
use crate::program::{Pieces, Program, Section};
use hashbrown::hash_table::{Entry, HashTable};
use ingot_linker_common::collect::group_by_key;
use ingot_linker_common::ids::SectionId;
use object::elf;
use rayon::prelude::*;
use rustc_hash::FxHashMap;
use std::sync::atomic::AtomicU32;
use std::sync::atomic::Ordering::Relaxed;

const DEAD: u32 = u32::MAX;

pub struct Merged {
    /// For each piece, the piece that holds its bytes.
    owners: Vec<u32>,
    locations: Vec<Location>,
    sizes: FxHashMap<SectionId, u64>,
}

/// Where a piece is, in the shrunken section that holds it.
#[derive(Clone, Copy, Default)]
struct Location {
    section: SectionId,
    offset: u32,
}

impl Merged {
    /// Where an offset into a mergeable section has gone; `None` if nothing kept that piece.
    #[inline]
    pub fn translate(&self, pieces: &Pieces, offset: u64) -> Option<(SectionId, u64)> {
        let (piece, within) = pieces.find(offset);
        let Location { section, offset } = self.locations[piece];
        (offset != DEAD).then_some((section, within.wrapping_add(offset.into())))
    }

    pub fn size_of(&self, section: SectionId) -> u64 {
        self.sizes.get(&section).copied().unwrap_or(0)
    }

    /// Copies the pieces that a section owns.
    pub fn write(&self, data: &[u8], pieces: &Pieces, out: &mut [u8]) {
        for (local, piece) in (pieces.first..pieces.first + pieces.len()).enumerate() {
            if self.owners[piece] == piece as u32 {
                let bytes = &data[pieces.range(local)];
                out[self.locations[piece].offset as usize..][..bytes.len()].copy_from_slice(bytes);
            }
        }
    }
}

#[derive(Clone, Copy)]
struct Member<'a> {
    id: SectionId,
    section: &'a Section<'a>,
    pieces: &'a Pieces,
}

impl<'a> Member<'a> {
    /// Each piece's number in the program, with its bytes.
    fn contents(self) -> impl Iterator<Item = (usize, &'a [u8])> {
        (0..self.pieces.len())
            .map(move |local| (self.pieces.first + local, &self.section.data[self.pieces.range(local)]))
    }
}

pub fn merge(program: &Program<'_>, live: &Liveness) -> Merged {
    let groups = group(program, live);
    let owners: Vec<AtomicU32> = (0..program.piece_count).map(|_| AtomicU32::new(DEAD)).collect();
    groups.par_iter().for_each(|members| {
        let count: usize = members.iter().map(|member| member.pieces.len()).sum();
        let shards = (count / 4096).clamp(1, rayon::current_num_threads().min(32)).next_power_of_two();
        (0..shards).into_par_iter().for_each(|shard| find_first_copies(members, live, &owners, shard, shards, count));
        let first = members[0].section;
        if first.has(elf::SHF_ALLOC) && first.has(elf::SHF_STRINGS) && first.alignment() <= first.entry_size.into() {
            find_tails(members, &owners);
        }
    });
    let owners: Vec<u32> = owners.into_iter().map(AtomicU32::into_inner).collect();
    let mut merged = Merged {
        locations: vec![Location { offset: DEAD, ..Location::default() }; owners.len()],
        owners,
        sizes: FxHashMap::default(),
    };
    for members in groups.iter() {
        merged.locate(members);
    }
    merged
}

/// Sections may share pieces if they go to the same output section and agree on the pieces' form.
fn group<'a>(program: &'a Program<'a>, live: &Liveness) -> Vec<Vec<Member<'a>>> {
    let sections = program.sections.entries().filter(|&(id, _)| live.sections[id]);
    let members = sections.filter_map(|(id, section)| Some(Member { id, section, pieces: section.pieces.as_ref()? }));
    group_by_key(members, |&Member { id, section, .. }| {
        let flags = section.flags & (elf::SHF_ALLOC | elf::SHF_STRINGS | elf::SHF_EXECINSTR | elf::SHF_TLS);
        (program.rule_of(id), program.output_name(section), flags, section.entry_size, section.alignment_log2)
    })
}

fn find_first_copies(
    members: &[Member<'_>],
    live: &Liveness,
    owners: &[AtomicU32],
    shard: usize,
    shards: usize,
    count: usize,
) {
    // The table takes its bucket from the low bits and its tag from the high ones.
    let spread = |hash: u32| u64::from(hash).wrapping_mul(0x9E37_79B9_7F4A_7C15).rotate_left(32);
    let mut seen = HashTable::<(&[u8], u32, u32)>::with_capacity(count / shards / 2);
    for member in members {
        for (local, &hash) in member.pieces.hashes.iter().enumerate() {
            let piece = member.pieces.first + local;
            if hash as usize & (shards - 1) != shard || !live.pieces[piece] {
                continue;
            }
            let bytes = &member.section.data[member.pieces.range(local)];
            let owner = match seen.entry(spread(hash), |it| it.1 == hash && it.0 == bytes, |it| spread(it.1)) {
                Entry::Occupied(entry) => entry.get().2,
                Entry::Vacant(entry) => entry.insert((bytes, hash, piece as u32)).get().2,
            };
            owners[piece].store(owner, Relaxed);
        }
    }
}

/// Sorted by their reversed bytes, strings come just before those that they end.
fn find_tails(members: &[Member<'_>], owners: &[AtomicU32]) {
    let all = members.iter().flat_map(|member| member.contents());
    let mut strings: Vec<_> = all.filter(|&(piece, _)| owners[piece].load(Relaxed) == piece as u32).collect();
    strings.par_sort_unstable_by(|(_, a), (_, b)| a.iter().rev().cmp(b.iter().rev()));
    let Some(mut host) = strings.pop() else { return };
    for string in strings.into_iter().rev() {
        if host.1.ends_with(string.1) {
            owners[string.0].store(host.0 as u32, Relaxed);
        } else {
            host = string;
        }
    }
}

impl Merged {
    fn locate(&mut self, members: &[Member<'_>]) {
        // A piece ends where its owner ends, so ends are recorded first and starts derived from them.
        for member in members {
            let mut end = 0_usize;
            for local in 0..member.pieces.len() {
                let piece = member.pieces.first + local;
                let range = member.pieces.range(local);
                if self.owners[piece] == piece as u32 {
                    end = end.next_multiple_of(member.section.alignment() as usize) + range.len();
                    self.locations[piece] = Location { section: member.id, offset: end as u32 };
                }
            }
            self.sizes.insert(member.id, end as u64);
        }
        let pieces = || members.iter().flat_map(|member| member.contents());
        // A copy comes after its first occurrence, which by then has the end of any string that hosts it.
        for (piece, _) in pieces() {
            if let Some(&location) = self.locations.get(self.owners[piece] as usize) {
                self.locations[piece] = location;
            }
        }
        for (piece, bytes) in pieces().filter(|&(piece, _)| self.owners[piece] != DEAD) {
            self.locations[piece].offset = self.locations[piece].offset.wrapping_sub(bytes.len() as u32);
        }
    }
}
