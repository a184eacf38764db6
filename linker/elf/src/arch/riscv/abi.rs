//! Merges the flags and attributes of RISC-V's objects: their ABIs must agree, and their extensions add up.

use crate::arch::attributes::{Abi, Attributes, Declaration};
use ingot_diagnostics::{Diagnostic, Result};
use object::elf;
use std::collections::BTreeMap;

const VENDOR: &str = "riscv";

const TAG_STACK_ALIGN: u64 = 4;
const TAG_ARCH: u64 = 5;
const TAG_ATOMIC_ABI: u64 = 14;
/// Two mappings of C's atomics that cannot be mixed, and the one that suits both.
const ATOMICS_A6C: u64 = 1;
const ATOMICS_A6S: u64 = 2;
const ATOMICS_A7: u64 = 3;

const CONVENTION: u32 = elf::EF_RISCV_FLOAT_ABI | elf::EF_RISCV_RVE;
/// The order in which an ISA string names extensions. Those of `z` go by their second letter.
const CANONICAL_ORDER: &str = "iemafdqlcbkjtpvnh";

pub fn merge(declarations: &[Declaration<'_>]) -> Result<Abi> {
    let mut with_code = declarations.iter().filter(|it| it.has_code);
    let first = with_code.next().or(declarations.first());
    let mut flags = first.map_or(0, |it| it.flags);
    for other in with_code {
        if let Some(first) = first.filter(|first| (first.flags ^ other.flags) & CONVENTION != 0) {
            let describe = |it: &Declaration<'_>| format!("{} uses {}", it.file, convention(it.flags));
            return Err(clash("ABIs", describe(first), describe(other)).into());
        }
        flags |= other.flags;
    }

    let all = declarations.iter().map(|it| Attributes::read(it, VENDOR, |tag| tag % 2 == 1));
    let all = all.collect::<Result<Vec<_>>>()?;
    let first_with = |tag: u64, test: &dyn Fn(u64) -> bool| {
        let mut values = declarations.iter().zip(&all).map(|(declaration, it)| (declaration.file, it.number(tag)));
        values.find(|&(_, value)| value != 0 && test(value))
    };
    if let Some((file, alignment)) = first_with(TAG_STACK_ALIGN, &|_| true)
        && let Some((other, differing)) = first_with(TAG_STACK_ALIGN, &|it| it != alignment)
    {
        let describe = |file, alignment| format!("{file} aligns the stack to {alignment} bytes");
        return Err(clash("stack alignments", describe(file, alignment), describe(other, differing)).into());
    }
    let older_atomics = first_with(TAG_ATOMIC_ABI, &|it| it == ATOMICS_A6C);
    if let Some((file, _)) = older_atomics
        && let Some((other, _)) = first_with(TAG_ATOMIC_ABI, &|it| it == ATOMICS_A7)
    {
        return Err(clash("atomic ABIs", format!("{file} uses A6C"), format!("{other} uses A7")).into());
    }

    let mut merged = Attributes::default();
    for (&tag, &value) in all.iter().flat_map(|attributes| &attributes.numbers) {
        merged.numbers.insert(tag, merged.number(tag).max(value));
    }
    if older_atomics.is_some() && merged.number(TAG_ATOMIC_ABI) == ATOMICS_A6S {
        merged.numbers.insert(TAG_ATOMIC_ABI, ATOMICS_A6C);
    }
    let strings = all.iter().filter_map(|attributes| str::from_utf8(attributes.strings.get(&TAG_ARCH)?).ok());
    merged.strings.extend(join_isa_strings(strings).map(|isa| (TAG_ARCH, isa.into_bytes())));
    Ok(Abi { flags, attributes: merged.encode(VENDOR), ..Abi::default() })
}

fn clash(what: &str, first: String, second: String) -> Diagnostic {
    Diagnostic::new(format!("the inputs have different {what}"))
        .place(first)
        .place(second)
        .remedy("compile all with one -mabi, and link the libraries that are built for it")
}

fn convention(flags: u32) -> &'static str {
    match flags & elf::EF_RISCV_FLOAT_ABI {
        _ if flags & elf::EF_RISCV_RVE != 0 => "the ABI for 16 registers",
        elf::EF_RISCV_FLOAT_ABI_SOFT => "the soft-float ABI",
        elf::EF_RISCV_FLOAT_ABI_SINGLE => "the single-float ABI",
        elf::EF_RISCV_FLOAT_ABI_DOUBLE => "the double-float ABI",
        _ => "the quad-float ABI",
    }
}

/// Takes each extension of strings such as `rv32i2p1_m2p0_zicsr2p0` in its highest version.
fn join_isa_strings<'a>(strings: impl Iterator<Item = &'a str>) -> Option<String> {
    let mut base = None;
    let mut extensions = BTreeMap::new();
    for (width, list) in strings.filter_map(|it| it.split_at_checked(4)) {
        base.get_or_insert(width);
        for (name, version) in list.split('_').filter_map(split_version) {
            let known = extensions.entry((order(name), name)).or_insert(version);
            *known = version.max(*known);
        }
    }
    // `i` has all of `e`.
    if extensions.contains_key(&(order("i"), "i")) {
        extensions.remove(&(order("e"), "e"));
    }
    let list: Vec<String> =
        extensions.iter().map(|((_, name), (major, minor))| format!("{name}{major}p{minor}")).collect();
    Some(format!("{}{}", base?, list.join("_")))
}

fn split_version(extension: &str) -> Option<(&str, (u32, u32))> {
    let (rest, minor) = extension.rsplit_once('p')?;
    let name = rest.trim_end_matches(|it: char| it.is_ascii_digit());
    Some((name, (rest[name.len()..].parse().ok()?, minor.parse().ok()?)))
}

fn order(name: &str) -> (u8, usize) {
    let position = |letter: &u8| CANONICAL_ORDER.find(char::from(*letter)).unwrap_or(CANONICAL_ORDER.len());
    match name.as_bytes() {
        [letter] => (0, position(letter)),
        [b'z', letter, ..] => (1, position(letter)),
        [b's', ..] => (2, 0),
        _ => (3, 0),
    }
}
