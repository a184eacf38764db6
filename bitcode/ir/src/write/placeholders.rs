//! Writes placeholders for the line numbers and file checksums of debug info, so that the bytes stay the same when an
//! edit only moves lines. Whoever compiles the module puts the real values into the object's DWARF.

use crate::ir::{Context, MdId, Node, NodeKind, field};
use rustc_hash::FxHashMap;
use std::ops::Range;

/// LLVM stores a line in the fewest bytes that hold it, so a placeholder is at least as wide as its line.
const RANGES: [Range<u32>; 2] = [1 << 8..1 << 16, 1 << 16..u32::MAX];
const CHECKSUM_MARK: [u8; 12] = *b"\xC7ingot-file\xC7";
const MD5: u64 = 1;
const CHECKSUM_KIND: usize = 3;
const CHECKSUM: usize = 4;

/// The real value of each placeholder.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct Placeholders {
    lines: [Vec<u32>; 2],
    checksums: Vec<[u8; 16]>,
}

impl Placeholders {
    pub fn is_empty(&self) -> bool {
        *self == Self::default()
    }

    /// A number that is no placeholder, such as 0, stands for itself.
    pub fn line(&self, placeholder: u32) -> u32 {
        for (range, lines) in RANGES.iter().zip(&self.lines) {
            if range.contains(&placeholder)
                && let Some(&line) = lines.get((placeholder - range.start) as usize)
            {
                return line;
            }
        }
        placeholder
    }

    pub fn checksum(&self, placeholder: &[u8; 16]) -> Option<[u8; 16]> {
        let number = u32::from_be_bytes(placeholder.strip_prefix(&CHECKSUM_MARK)?.try_into().ok()?);
        self.checksums.get(number as usize).copied()
    }
}

/// Hands out placeholders in the order in which values are first written.
#[derive(Default)]
pub(super) struct PlaceholderTable {
    pub placeholders: Placeholders,
    lines: FxHashMap<(Option<MdId>, u32), u32>,
}

impl PlaceholderTable {
    /// The lines of different files move apart, so equal ones get different placeholders.
    pub fn line(&mut self, file: Option<MdId>, line: u32) -> u32 {
        if line == 0 {
            return 0;
        }
        *self.lines.entry((file, line)).or_insert_with(|| {
            let tables = &mut self.placeholders.lines;
            let width = usize::from(line >= RANGES[0].end || tables[0].len() == RANGES[0].len());
            tables[width].push(line);
            RANGES[width].start + tables[width].len() as u32 - 1
        })
    }

    pub fn replace_lines(&mut self, context: &Context, node: &Node, fields: &mut [u64]) {
        let (file, positions) = match node.reference(field::LOCATION_SCOPE).filter(|_| node.kind == NodeKind::Location)
        {
            Some(scope) => (file_of(context, scope), &[field::LOCATION_LINE][..]),
            None => match place_fields(node.kind) {
                Some((file, lines)) => (node.reference(file), lines),
                None => return,
            },
        };
        for &position in positions.iter().filter(|&&position| position < node.len()) {
            fields[position] = self.line(file, fields[position] as u32).into();
        }
    }

    /// The string that holds a file's checksum, and the text to write in its place.
    pub fn checksum(&mut self, context: &Context, node: &Node) -> Option<(MdId, Vec<u8>)> {
        if node.kind != NodeKind::File || node.number(CHECKSUM_KIND) != MD5 {
            return None;
        }
        let string = node.reference(CHECKSUM)?;
        let digits = str::from_utf8(context.metadata_text(string)?).ok().filter(|digits| digits.len() == 32)?;
        let checksums = &mut self.placeholders.checksums;
        checksums.push(u128::from_str_radix(digits, 16).ok()?.to_be_bytes());
        let placeholder = CHECKSUM_MARK.into_iter().chain((checksums.len() as u32 - 1).to_be_bytes());
        Some((string, placeholder.flat_map(|byte| format!("{byte:02x}").into_bytes()).collect()))
    }
}

pub(super) fn file_of(context: &Context, scope: MdId) -> Option<MdId> {
    let scope = context.node(scope)?;
    scope.reference(place_fields(scope.kind)?.0)
}

/// The positions of a node's file and lines. It lists every kind whose line can reach a DWARF entry.
fn place_fields(kind: NodeKind) -> Option<(usize, &'static [usize])> {
    Some(match kind {
        NodeKind::DerivedType | NodeKind::CompositeType | NodeKind::LocalVariable | NodeKind::Label => (3, &[4]),
        NodeKind::Subprogram => (4, &[5, 7]),
        NodeKind::GlobalVariable | NodeKind::CommonBlock => (4, &[5]),
        NodeKind::LexicalBlock | NodeKind::ObjcProperty | NodeKind::SubrangeType => (2, &[3]),
        NodeKind::LexicalBlockFile => (2, &[]),
        NodeKind::ImportedEntity => (6, &[4]),
        NodeKind::BasicType | NodeKind::FixedPointType => (9, &[10]),
        NodeKind::Module => (1, &[7]),
        _ => return None,
    })
}
