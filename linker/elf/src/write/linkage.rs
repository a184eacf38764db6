//! Writes what joins the output to the loader: the GOT, the PLT, dynamic relocations and `.dynamic`.

use super::encoding::{put_relocations, put_words};
use crate::arch::{Arch, DynamicKind};
use crate::layout::Image;
use crate::scan::DynamicRelocation;
use crate::sections::Synthetic;
use crate::tables::{GotEntry, PackedWord, PltEntry, Value};
use object::{I64, LittleEndian as LE, U64, elf};

pub fn got<A: Arch>(image: &Image<'_>, out: &mut [u8]) {
    let words = image.tables.slots.got.iter().map(|&word| match word {
        GotEntry::Zero => 0,
        GotEntry::ExecutableModule => 1,
        GotEntry::Address(symbol) => image.address(symbol),
        GotEntry::ThreadPointerOffset(symbol) => image.thread_pointer_offset(symbol),
        GotEntry::ModuleOffset(symbol) => {
            image.address(symbol).wrapping_sub(image.layout.tls_start + A::MODULE_OFFSET_BIAS)
        }
    });
    put_words(image.program.format, out, words);
}

pub fn got_plt<A: Arch>(image: &Image<'_>, out: &mut [u8]) {
    let reserved = [image.layout.address_of(Synthetic::Dynamic), 0, 0].into_iter().take(A::RESERVED_PLT_SLOTS);
    let slots = (0..).zip(&image.tables.slots.plt).map(|(index, &symbol)| {
        // The addend of an ifunc's relocation is its resolver.
        if !A::FORMAT.has_addends && !image.program.symbols[symbol].preemptible {
            return image.definition(symbol).address;
        }
        A::lazy_target(&image.plt, image.plt_entry(PltEntry::Full(index)))
    });
    put_words(image.program.format, out, reserved.chain(slots));
}

pub fn plt<A: Arch>(image: &Image<'_>, out: &mut [u8]) {
    let (header, entries) = out.split_at_mut(A::plt_header_size(image.plt.style) as usize);
    A::write_plt_header(header, &image.plt);
    for (index, code) in (0..).zip(entries.chunks_mut(A::plt_entry_size(image.plt.style) as usize)) {
        A::write_plt_entry(
            code,
            &image.plt,
            index,
            image.plt_entry(PltEntry::Full(index)),
            plt_slot::<A>(image, index),
        );
    }
}

pub fn stubs<A: Arch>(image: &Image<'_>, out: &mut [u8]) {
    let size = A::stub_size(image.plt.style) as usize;
    for ((index, code), &word) in (0..).zip(out.chunks_mut(size)).zip(&image.tables.slots.stubs) {
        A::write_stub(code, &image.plt, image.plt_entry(PltEntry::Stub(index)), image.got_entry(word));
    }
}

pub fn plt_relocations<A: Arch>(image: &Image<'_>, out: &mut [u8]) {
    let relocations = (0..).zip(&image.tables.slots.plt).map(|(index, &symbol)| {
        let slot = plt_slot::<A>(image, index);
        if image.program.symbols[symbol].preemptible {
            let jump = image.plt_entry(PltEntry::Full(index)) + A::plt_jump_offset(image.plt.style);
            let addend = if image.program.options.marked_plt { jump } else { 0 };
            rela::<A>(DynamicKind::JumpSlot, image.tables.dynsym.indices[symbol], slot, addend)
        } else {
            rela::<A>(DynamicKind::Ifunc, 0, slot, image.definition(symbol).address)
        }
    });
    put_relocations(A::FORMAT, out, relocations);
}

/// Relative relocations come first, for `DT_RELACOUNT`; the rest go by symbol, as the loader caches its last lookup.
pub fn relocations<A: Arch>(image: &Image<'_>, out: &mut [u8]) {
    let resolve = |&DynamicRelocation { kind, chunk, offset, symbol, addend }: &DynamicRelocation| {
        let (index, addend) = match symbol {
            None => (0, 0),
            Some(symbol) if image.program.symbols[symbol].preemptible => {
                (image.tables.dynsym.indices[symbol], addend as u64)
            }
            Some(symbol) if kind == DynamicKind::Relative => (0, image.target(symbol, addend)),
            Some(symbol) => (0, image.target(symbol, addend).wrapping_sub(image.layout.tls_start)),
        };
        (kind, index, image.layout.chunk_address(chunk).wrapping_add(offset), addend)
    };
    let mut entries: Vec<_> = image.tables.relocations.at_start.iter().map(resolve).collect();
    entries.sort();
    put_relocations(
        A::FORMAT,
        out,
        entries.into_iter().map(|(kind, index, address, addend)| rela::<A>(kind, index, address, addend)),
    );
}

pub fn packed_relocations(image: &Image<'_>, out: &mut [u8]) {
    let words = image.tables.relocations.packed.iter().map(|&word| match word {
        PackedWord::Address(chunk, offset) => image.layout.chunk_address(chunk).wrapping_add(offset),
        PackedWord::Bitmap(bits) => bits,
    });
    put_words(image.program.format, out, words);
}

pub fn dynamic(image: &Image<'_>, out: &mut [u8]) {
    let layout = image.layout;
    let words = image.tables.dynamic.iter().flat_map(|&(tag, value)| {
        let value = match value {
            Value::Number(number) => number,
            Value::Address(synthetic) => layout.address_of(synthetic),
            Value::Size(synthetic) => layout.synthetic(synthetic).map_or(0, |section| section.size),
            Value::StartOf(name) => layout.named(name).map_or(0, |(_, section)| section.address),
            Value::SizeOf(name) => layout.named(name).map_or(0, |(_, section)| section.size),
            Value::Symbol(symbol) => image.address(symbol),
        };
        [tag.into(), value]
    });
    put_words(image.program.format, out, words);
}

fn plt_slot<A: Arch>(image: &Image<'_>, index: u32) -> u64 {
    image.plt.got_plt + A::FORMAT.word * (A::RESERVED_PLT_SLOTS as u64 + u64::from(index))
}

fn rela<A: Arch>(kind: DynamicKind, symbol: u32, address: u64, addend: u64) -> elf::Rela64<LE> {
    elf::Rela64 {
        r_offset: U64::new(LE, address),
        r_info: U64::new(LE, u64::from(symbol) << 32 | u64::from(A::dynamic_type(kind))),
        r_addend: I64::new(LE, addend as i64),
    }
}
