//! Keeps one copy of each string and constant of the mergeable sections.
//!
//! The first occurrence of a piece owns it, and each section shrinks to the pieces that it owns. From there on a
//! merged section is laid out like any other. Threads divide the work by hash, and since "first" does not depend
//! on that division, neither does the output. A loaded string that ends another string is stored inside it.

use super::gc::Liveness;
use crate::program::{Pieces, Program, Section};
use hashbrown::hash_table::{Entry, HashTable};
use ingot_linker_common::collect::par_group_by_key;
use ingot_linker_common::ids::{Id, SectionId};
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

/// Where a piece ends, in the shrunken section that holds it. A string that is stored inside another ends where that does.
struct Location {
    section: AtomicU32,
    end: AtomicU32,
}

impl Location {
    #[inline]
    fn get(&self) -> (SectionId, u32) {
        (SectionId(self.section.load(Relaxed)), self.end.load(Relaxed))
    }

    fn set(&self, (section, end): (SectionId, u32)) {
        self.section.store(section.0, Relaxed);
        self.end.store(end, Relaxed);
    }
}

impl Merged {
    /// Where an offset into a mergeable section has gone; `None` if nothing kept that piece.
    #[inline]
    pub fn translate(&self, pieces: &Pieces, offset: u64) -> Option<(SectionId, u64)> {
        let (piece, within) = pieces.find(offset);
        let (section, end) = self.locations[piece].get();
        let start = end.wrapping_sub(pieces.range(piece - pieces.first).len() as u32);
        (end != DEAD).then_some((section, within.wrapping_add(start.into())))
    }

    pub fn size_of(&self, section: SectionId) -> u64 {
        self.sizes.get(&section).copied().unwrap_or(0)
    }

    /// Copies the pieces that a section owns.
    pub fn write(&self, data: &[u8], pieces: &Pieces, out: &mut [u8]) {
        // Pieces that are neighbours both in the input and in the output are copied together.
        let mut run = 0..0;
        let mut run_end = 0;
        for (local, piece) in (pieces.first..pieces.first + pieces.len()).enumerate() {
            if self.owners[piece] != piece as u32 {
                continue;
            }
            let range = pieces.range(local);
            let end = self.locations[piece].get().1 as usize;
            if range.start != run.end || end != run_end + range.len() {
                out[run_end - run.len()..run_end].copy_from_slice(&data[run.clone()]);
                run.start = range.start;
            }
            run.end = range.end;
            run_end = end;
        }
        out[run_end - run.len()..run_end].copy_from_slice(&data[run]);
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
    let owners: Vec<AtomicU32> = (0..program.piece_count).into_par_iter().map(|_| AtomicU32::new(DEAD)).collect();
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
    let nowhere = |_| Location { section: AtomicU32::new(0), end: AtomicU32::new(DEAD) };
    let locations = (0..owners.len()).into_par_iter().map(nowhere).collect();
    let mut merged = Merged { owners, locations, sizes: FxHashMap::default() };
    let members = || groups.par_iter().flatten();
    let sizes = members().map(|member| (member.id, merged.place_owned_pieces(member)));
    merged.sizes = sizes.filter(|&(_, size)| size > 0).collect();
    members().for_each(|member| merged.place_copies(member.pieces));
    merged
}

/// Sections may share pieces if they go to the same output section and agree on the pieces' form.
fn group<'a>(program: &'a Program<'a>, live: &Liveness) -> Vec<Vec<Member<'a>>> {
    let ids = (0..program.sections.len()).into_par_iter().map(SectionId::at);
    let members = ids.filter(|&id| live.sections[id]).filter_map(|id| {
        let section = &program.sections[id];
        Some(Member { id, section, pieces: section.pieces.as_ref()? })
    });
    par_group_by_key(&members.collect::<Vec<_>>(), |&Member { id, section, .. }| {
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
    /// Returns the size of the shrunken section.
    fn place_owned_pieces(&self, member: &Member<'_>) -> u64 {
        let alignment = member.section.alignment() as usize;
        let mut end = 0_usize;
        for local in 0..member.pieces.len() {
            let piece = member.pieces.first + local;
            if self.owners[piece] == piece as u32 {
                end = end.next_multiple_of(alignment) + member.pieces.range(local).len();
                self.locations[piece].set((member.id, end as u32));
            }
        }
        end as u64
    }

    /// This reads only the locations of owned pieces and writes only the others, so sections can go in any order.
    fn place_copies(&self, pieces: &Pieces) {
        for piece in pieces.first..pieces.first + pieces.len() {
            let owner = self.owners[piece];
            if owner != DEAD && owner != piece as u32 {
                // The first copy may itself be the tail of a longer string.
                let host = self.owners[owner as usize];
                self.locations[piece].set(self.locations[host as usize].get());
            }
        }
    }
}
