//! Reads the entries of `MEMORY` and `PHDRS`.

use super::commands::Parser;
use super::{Region, SegmentDescription};
use crate::number::parse_number;
use ingot_diagnostics::Result;
use object::elf;

impl Parser<'_, '_> {
    pub(super) fn region(&mut self) -> Result<()> {
        let name = self.label()?;
        if self.script.region_named(name).is_some() {
            return Err(self.lexer.error(&format!("there are two regions named {}", name.escape_ascii())));
        }
        let attributes = if self.lexer.rest().starts_with(b"(") { self.arguments()?[0] } else { b"" };
        self.lexer.expect_punctuation(":")?;
        let mut setting = |spellings: [&str; 3]| {
            let key = self.label()?;
            if !spellings.iter().any(|spelling| spelling.as_bytes() == key) {
                return Err(self.lexer.error(&format!("expected `{}`", spellings[0])));
            }
            self.lexer.expect_punctuation("=")?;
            let value = self.expression()?;
            self.lexer.take_punctuation(",");
            Ok(value)
        };
        let origin = setting(["ORIGIN", "org", "o"])?;
        let length = setting(["LENGTH", "len", "l"])?;
        self.script.regions.push(Region { names: vec![name], attributes, origin, length });
        Ok(())
    }

    pub(super) fn segment(&mut self) -> Result<()> {
        let name = self.label()?;
        let kind = match self.label()? {
            b"PT_NULL" => elf::PT_NULL,
            b"PT_LOAD" => elf::PT_LOAD,
            b"PT_DYNAMIC" => elf::PT_DYNAMIC,
            b"PT_INTERP" => elf::PT_INTERP,
            b"PT_NOTE" => elf::PT_NOTE,
            b"PT_PHDR" => elf::PT_PHDR,
            b"PT_TLS" => elf::PT_TLS,
            b"PT_GNU_EH_FRAME" => elf::PT_GNU_EH_FRAME,
            b"PT_GNU_STACK" => elf::PT_GNU_STACK,
            b"PT_GNU_RELRO" => elf::PT_GNU_RELRO,
            b"PT_GNU_PROPERTY" => elf::PT_GNU_PROPERTY,
            other => parse_number(other).map_err(|_| self.lexer.error("expected the type of a segment"))? as u32,
        };
        let mut segment = SegmentDescription { name, kind, ..SegmentDescription::default() };
        while !self.lexer.take_punctuation(";") {
            if let Some(address) = self.attribute("AT")? {
                segment.load_address = Some(address);
            } else if let Some(flags) = self.attribute("FLAGS")? {
                segment.flags = Some(flags);
            } else if self.lexer.take(&["FILEHDR"]) || self.lexer.take(&["PHDRS"]) {
                segment.has_headers = true;
            } else {
                return Err(self.lexer.error("expected FILEHDR, PHDRS, AT, FLAGS or `;`"));
            }
        }
        self.script.segments.get_or_insert_default().push(segment);
        Ok(())
    }
}
