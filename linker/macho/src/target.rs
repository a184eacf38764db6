//! The processors and system versions that an output can be for.

use object::macho;
use std::fmt;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Cpu {
    #[default]
    Arm64,
    X86_64,
}

impl Cpu {
    pub fn named(name: &str) -> Option<Self> {
        [Self::Arm64, Self::X86_64].into_iter().find(|cpu| cpu.name() == name)
    }

    pub fn name(self) -> &'static str {
        match self {
            Self::Arm64 => "arm64",
            Self::X86_64 => "x86_64",
        }
    }

    /// The header's `cputype` and `cpusubtype`.
    pub fn numbers(self) -> (u32, u32) {
        match self {
            Self::Arm64 => (macho::CPU_TYPE_ARM64, macho::CPU_SUBTYPE_ARM64_ALL),
            Self::X86_64 => (macho::CPU_TYPE_X86_64, macho::CPU_SUBTYPE_X86_64_ALL),
        }
    }

    pub fn page_size(self) -> u64 {
        match self {
            Self::Arm64 => 0x4000,
            Self::X86_64 => 0x1000,
        }
    }

    /// The mode of a compact unwind encoding that defers to `__eh_frame`.
    pub fn dwarf_unwind_mode(self) -> u32 {
        match self {
            Self::Arm64 => 0x0300_0000,
            Self::X86_64 => 0x0400_0000,
        }
    }
}

/// What `-arch` calls the processor in a file's header.
pub fn cpu_name(kind: u32, subtype: u32) -> String {
    let name = match (kind, subtype & !macho::CPU_SUBTYPE_MASK) {
        (macho::CPU_TYPE_ARM64, macho::CPU_SUBTYPE_ARM64E) => "arm64e",
        (macho::CPU_TYPE_ARM64, _) => "arm64",
        (macho::CPU_TYPE_X86_64, _) => "x86_64",
        (macho::CPU_TYPE_ARM64_32, _) => "arm64_32",
        (macho::CPU_TYPE_ARM, _) => "arm",
        (macho::CPU_TYPE_X86, _) => "i386",
        _ => return format!("processor {kind:#x}"),
    };
    name.to_owned()
}

/// `X.Y.Z` in 16, 8 and 8 bits, as load commands hold it.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub struct Version(pub u32);

impl Version {
    pub const fn new(major: u32, minor: u32) -> Self {
        Self(major << 16 | minor << 8)
    }

    pub fn parse(text: &str) -> Option<Self> {
        let mut parts = text.split('.');
        let major: u16 = parts.next()?.parse().ok()?;
        let mut next = || parts.next().map_or(Some(0), |part| part.parse::<u8>().ok()).map(u32::from);
        let packed = u32::from(major) << 16 | next()? << 8 | next()?;
        parts.next().is_none().then_some(Self(packed))
    }
}

impl fmt::Display for Version {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}.{}", self.0 >> 16, self.0 >> 8 & 0xFF)?;
        if self.0 & 0xFF == 0 { Ok(()) } else { write!(f, ".{}", self.0 & 0xFF) }
    }
}

/// A symbol's name as the programmer wrote it. A C name keeps its underscore, as options spell it that way.
pub fn readable(name: &[u8]) -> String {
    match name {
        [b'_', b'_', b'Z' | b'R', ..] => ingot_diagnostics::demangle(&name[1..]),
        _ => String::from_utf8_lossy(name).into_owned(),
    }
}

#[cfg(test)]
mod tests {
    use super::Version;

    #[test]
    fn versions_have_up_to_three_parts_that_fit() {
        assert_eq!(Version::parse("10.15.4"), Some(Version(0x000A_0F04)));
        assert_eq!(Version::parse("1351"), Some(Version::new(1351, 0)));
        for bad in ["", "1.", "1.256", "65536", "1.2.3.4", "x"] {
            assert_eq!(Version::parse(bad), None, "{bad}");
        }
    }
}
