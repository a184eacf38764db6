//! The contents of the sections that the linker makes, as far as they can be known without addresses.
//!
//! That is far enough to fix every size, so layout never has to build a table again. Entries name symbols, chunks and
//! synthetic sections instead of holding addresses, and the writer looks those up. Where a size could depend on
//! addresses, as that of `.relr.dyn` does, the encoding is chosen so that it does not.

mod copies;
mod dynamic;
mod dynstr;
mod dynsym;
mod encoding;
mod exception_index;
mod frames;
mod hash;
mod notes;
mod relocations;
mod slots;
mod symtab;
mod versions;

pub use dynamic::Value;
pub use exception_index::{ENTRY_SIZE as INDEX_ENTRY_SIZE, IndexEntry, Unwinding};
pub use frames::EhFramePart;
pub use notes::{BUILD_ID_OFFSET, report_missing_features};
pub use relocations::PackedWord;
pub use slots::{GotEntry, PltEntry};
pub use symtab::{Label, SymtabEntry};

use crate::arch::Arch;
use crate::program::Program;
use crate::prune::{Kept, Libraries};
use crate::scan::Scan;
use crate::sections::{OutputSection, Synthetic};
use ingot_diagnostics::{Diagnostic, Result};
use ingot_linker_common::Machine;

pub struct Tables<'a> {
    pub interpreter: Vec<u8>,
    pub notes: notes::Notes,
    pub slots: slots::Slots,
    pub relocations: relocations::Relocations,
    pub dynsym: dynsym::DynamicSymbols,
    pub dynamic: Vec<(u32, Value)>,
    pub frames: frames::EhFrameTable<'a>,
    pub exception_index: Vec<IndexEntry>,
    /// The merged build attributes.
    pub attributes: &'a [u8],
    pub symtab: symtab::SymbolTable<'a>,
}

pub fn build<'a, A: Arch>(
    program: &'a Program<'a>,
    kept: &Kept,
    libraries: &Libraries<'a>,
    scan: Scan,
    sections: &[OutputSection<'_>],
) -> Result<Tables<'a>> {
    let notes = notes::Notes::new::<A>(program);
    let mut slots = slots::Slots::assign(program, &scan)?;
    if program.abi.arm.is_baseline && !(slots.plt.is_empty() && slots.stubs.is_empty()) {
        let error = Diagnostic::new("the output needs a PLT, which is not supported for ARMv6-M and ARMv8-M Baseline");
        return Err(error.remedy("link statically, without ifuncs").into());
    }
    let relocations = relocations::Relocations::new(program, scan.dynamic, &mut slots, sections);
    let mut dynsym =
        dynsym::DynamicSymbols::new(program, libraries, &scan.needs, &slots, !relocations.packed.is_empty());
    let mut plt_tags: Vec<_> = A::plt_tags(notes.plt_style).into_iter().map(|tag| (tag, Value::Number(0))).collect();
    if program.options.marked_plt && !slots.plt.is_empty() {
        plt_tags.extend(dynamic::plt_marks(A::plt_entry_size(notes.plt_style)));
    }
    let dynamic = dynamic::entries(program, libraries, sections, &slots, &relocations, &mut dynsym, &plt_tags);
    let (frames, symtab) = rayon::join(
        || frames::EhFrameTable::new(program, kept),
        || symtab::SymbolTable::new(program, kept, &dynsym, sections),
    );
    let interpreter = interpreter::<A>(program, sections).map_or(Vec::new(), |path| [path, b"\0"].concat());
    let exception_index = exception_index::plan(program, kept, sections)?;
    let own = if A::MACHINE == Machine::Arm { Synthetic::ArmAttributes } else { Synthetic::RiscVAttributes };
    let is_discarded = program.discards(program.rule_for_own(own.header(A::FORMAT).name, 0));
    let attributes = if is_discarded { &[] } else { &program.abi.attributes[..] };
    Ok(Tables { interpreter, notes, slots, relocations, dynsym, dynamic, frames, exception_index, attributes, symtab })
}

fn interpreter<'a, A: Arch>(program: &Program<'a>, sections: &[OutputSection<'_>]) -> Option<&'a [u8]> {
    let options = program.options;
    let is_supplied = sections.iter().any(|section| section.name == b".interp");
    let is_wanted = program.is_dynamic && !options.shared && !options.no_interpreter && !is_supplied;
    is_wanted.then(|| options.interpreter.as_deref().unwrap_or(A::interpreter(&program.abi)))
}

impl Tables<'_> {
    /// The bytes of a section that depends on no address.
    pub fn fixed_contents(&self, synthetic: Synthetic) -> &[u8] {
        match synthetic {
            Synthetic::Interpreter => &self.interpreter,
            Synthetic::BuildId => &self.notes.build_id,
            Synthetic::Package => &self.notes.package,
            Synthetic::Properties => &self.notes.properties,
            Synthetic::SymbolVersions => &self.dynsym.versions.of_symbols,
            Synthetic::VersionDefinitions => &self.dynsym.versions.definitions,
            Synthetic::VersionNeeds => &self.dynsym.versions.needs,
            Synthetic::GnuHash => &self.dynsym.gnu_hash,
            Synthetic::SysvHash => &self.dynsym.sysv_hash,
            Synthetic::DynamicStrings => &self.dynsym.strings.bytes,
            Synthetic::ArmAttributes | Synthetic::RiscVAttributes => self.attributes,
            _ => &[],
        }
    }

    /// The sizes of a section's parts; none if the output does not need the section.
    pub fn parts<A: Arch>(&self, synthetic: Synthetic) -> Vec<u64> {
        let Self { slots, relocations, symtab, .. } = self;
        let times = |count: usize, size: u64| count as u64 * size;
        let format = A::FORMAT;
        let size = match synthetic {
            Synthetic::ArmAttributes if A::MACHINE != Machine::Arm => 0,
            Synthetic::RiscVAttributes if !A::MACHINE.is_riscv() => 0,
            Synthetic::ExceptionIndex => times(self.exception_index.len(), INDEX_ENTRY_SIZE),
            Synthetic::EhFrame => return self.frames.parts.iter().map(EhFramePart::size).collect(),
            Synthetic::Symbols => {
                return symtab.batches().map(|batch| times(batch.len(), format.symbol_size())).collect();
            }
            Synthetic::SymbolSections => return symtab.batches().map(|batch| times(batch.len(), 4)).collect(),
            Synthetic::SymbolNames => {
                return symtab.name_offsets.windows(2).map(|pair| (pair[1] - pair[0]) as u64).collect();
            }
            Synthetic::Copies => return slots.copies.writable.parts(),
            Synthetic::RelroCopies => return slots.copies.read_only.parts(),
            Synthetic::DynamicSymbols if !self.dynamic.is_empty() => {
                times(self.dynsym.symbols.len() + 1, format.symbol_size())
            }
            Synthetic::Relocations => times(relocations.at_start.len(), format.relocation_size()),
            Synthetic::PltRelocations => times(slots.plt.len(), format.relocation_size()),
            Synthetic::PackedRelocations => times(relocations.packed.len(), format.word),
            Synthetic::EhFrameHdr => self.frames.index_size,
            Synthetic::Plt if !slots.plt.is_empty() => {
                A::plt_header_size(self.notes.plt_style)
                    + times(slots.plt.len(), A::plt_entry_size(self.notes.plt_style))
            }
            Synthetic::Stubs => times(slots.stubs.len(), A::stub_size(self.notes.plt_style)),
            Synthetic::Dynamic => times(self.dynamic.len(), 2 * format.word),
            Synthetic::Got => times(slots.got.len(), format.word),
            Synthetic::GotPlt if slots.has_got_plt => times(A::RESERVED_PLT_SLOTS + slots.plt.len(), format.word),
            _ => self.fixed_contents(synthetic).len() as u64,
        };
        if size == 0 { Vec::new() } else { vec![size] }
    }
}
