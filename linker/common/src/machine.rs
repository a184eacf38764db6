//! The processors that Ingot links for, under each of the names that they go by.

use object::elf;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Machine {
    #[default]
    X86_64,
    AArch64,
}

impl Machine {
    pub const EMULATIONS: &[(&str, Self)] =
        &[("elf_x86_64", Self::X86_64), ("aarch64linux", Self::AArch64), ("aarch64elf", Self::AArch64)];
    /// As `OUTPUT_FORMAT` and `--oformat` spell them.
    pub const FORMATS: &[(&str, Self)] =
        &[("elf64-x86-64", Self::X86_64), ("elf64-littleaarch64", Self::AArch64), ("elf64-aarch64", Self::AArch64)];

    pub fn name(self) -> &'static str {
        match self {
            Self::X86_64 => "x86-64",
            Self::AArch64 => "AArch64",
        }
    }

    pub fn triple(self) -> &'static str {
        match self {
            Self::X86_64 => "x86_64-unknown-linux-gnu",
            Self::AArch64 => "aarch64-unknown-linux-gnu",
        }
    }

    /// The processor of an ELF file, or else the name of one that is not supported.
    pub fn of_elf(start: &[u8; 20]) -> Result<Self, String> {
        let &[_, _, _, _, class, order, .., first, second] = start;
        let is_big_endian = order == elf::ELFDATA2MSB;
        Err(match u16::from_le_bytes(if is_big_endian { [second, first] } else { [first, second] }) {
            elf::EM_X86_64 if class == elf::ELFCLASS32 => "x32".to_owned(),
            elf::EM_X86_64 => return Ok(Self::X86_64),
            elf::EM_AARCH64 if class == elf::ELFCLASS32 => "AArch64 with 32-bit pointers".to_owned(),
            elf::EM_AARCH64 if is_big_endian => "big-endian AArch64".to_owned(),
            elf::EM_AARCH64 => return Ok(Self::AArch64),
            elf::EM_386 => "i386".to_owned(),
            elf::EM_ARM => "32-bit Arm".to_owned(),
            elf::EM_RISCV => "RISC-V".to_owned(),
            elf::EM_PPC | elf::EM_PPC64 => "PowerPC".to_owned(),
            other => format!("ELF machine {other}"),
        })
    }

    pub fn of_triple(triple: &str) -> Option<Self> {
        let is_other_format =
            ["apple", "darwin", "windows", "uefi", "x32", "ilp32"].iter().any(|it| triple.contains(it));
        match triple.split('-').next()? {
            _ if is_other_format => None,
            "x86_64" | "amd64" => Some(Self::X86_64),
            "aarch64" | "arm64" => Some(Self::AArch64),
            _ => None,
        }
    }
}
