//! One symbol's line, in each of nm's formats.

use super::options::{Arguments, Format};
use crate::symbols::{Family, Symbol};
use ingot_diagnostics::demangle;
use std::borrow::Cow;

pub struct Style<'a> {
    pub arguments: &'a Arguments,
    pub is_64_bit: bool,
    pub family: Family,
}

pub fn sysv_heading(is_64_bit: bool) -> &'static [u8] {
    if is_64_bit {
        b"Name                  Value           Class        Type         Size             Line  Section\n"
    } else {
        b"Name                  Value   Class        Type         Size     Line  Section\n"
    }
}

impl Style<'_> {
    pub fn write(&self, symbol: &Symbol<'_>, text: &mut Vec<u8>) {
        let name = self.name(symbol);
        let letter = char::from(symbol.letter);
        let value = || match self.family {
            Family::Bitcode if symbol.defined => "-".repeat(self.digits()),
            _ => self.number(symbol.value, symbol.defined),
        };
        let size = || self.number(symbol.size, symbol.defined);
        match self.arguments.format() {
            Format::JustSymbols => text.extend(&*name),
            // As Apple's nm does.
            Format::Bsd if self.family == Family::MachO && self.arguments.undefined_only => text.extend(&*name),
            Format::Bsd => {
                let columns = match (self.arguments.print_size, self.arguments.size_sort) {
                    (true, _) => format!("{} {} {letter} ", value(), size()),
                    (_, true) => format!("{} {letter} ", size()),
                    _ => format!("{} {letter} ", value()),
                };
                text.extend(columns.bytes());
                text.extend(&*name);
            }
            Format::Posix => {
                text.extend(&*name);
                text.extend(format!(" {letter} {} {}", value(), size()).bytes());
            }
            Format::Sysv => {
                text.extend(&*name);
                text.resize(text.len() + 20_usize.saturating_sub(name.len()), b' ');
                text.extend(format!("|{}|   {letter}  |{:>18}|{}|     |", value(), symbol.type_name, size()).bytes());
                text.extend(symbol.section);
            }
        }
        text.push(b'\n');
    }

    fn name<'s>(&self, symbol: &'s Symbol<'_>) -> Cow<'s, [u8]> {
        let mut name = Cow::Borrowed(&*symbol.name);
        if self.arguments.demangle {
            // Darwin puts an underscore before every name.
            let bare = if name.starts_with(b"__Z") || name.starts_with(b"__R") { &name[1..] } else { &name[..] };
            let readable = demangle(bare);
            if readable != String::from_utf8_lossy(bare) {
                name = readable.into_bytes().into();
            }
        }
        if !symbol.version.is_empty() && !self.arguments.without_symbol_versions {
            name.to_mut().extend(&symbol.version);
        }
        name
    }

    fn digits(&self) -> usize {
        if self.is_64_bit { 16 } else { 8 }
    }

    fn number(&self, number: u64, defined: bool) -> String {
        let width = if self.arguments.format() == Format::Posix { 0 } else { self.digits() };
        match self.arguments.radix.as_str() {
            _ if !defined && width != 0 => " ".repeat(width),
            "d" => format!("{number:0width$}"),
            "o" => format!("{number:0width$o}"),
            _ => format!("{number:0width$x}"),
        }
    }
}
