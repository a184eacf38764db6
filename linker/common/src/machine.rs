//! The processors that Ingot links for, under each of the names that they go by.

use object::elf;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Machine {
    #[default]
    X86_64,
    AArch64,
    /// 32-bit Arm, with Thumb.
    Arm,
    RiscV32,
    RiscV64,
}

impl Machine {
    pub const EMULATIONS: &[(&str, Self)] = &[
        ("elf_x86_64", Self::X86_64),
        ("aarch64linux", Self::AArch64),
        ("aarch64elf", Self::AArch64),
        ("armelf", Self::Arm),
        ("armelf_linux_eabi", Self::Arm),
        ("elf32lriscv", Self::RiscV32),
        ("elf32lriscv_ilp32", Self::RiscV32),
        ("elf32lriscv_ilp32f", Self::RiscV32),
        ("elf64lriscv", Self::RiscV64),
        ("elf64lriscv_lp64", Self::RiscV64),
        ("elf64lriscv_lp64f", Self::RiscV64),
    ];
    /// As `OUTPUT_FORMAT` and `--oformat` spell them.
    pub const FORMATS: &[(&str, Self)] = &[
        ("elf64-x86-64", Self::X86_64),
        ("elf64-littleaarch64", Self::AArch64),
        ("elf64-aarch64", Self::AArch64),
        ("elf32-littlearm", Self::Arm),
        ("elf32-littleriscv", Self::RiscV32),
        ("elf64-littleriscv", Self::RiscV64),
    ];

    pub fn name(self) -> &'static str {
        match self {
            Self::X86_64 => "x86-64",
            Self::AArch64 => "AArch64",
            Self::Arm => "32-bit Arm",
            Self::RiscV32 => "32-bit RISC-V",
            Self::RiscV64 => "64-bit RISC-V",
        }
    }

    pub fn triple(self) -> &'static str {
        match self {
            Self::X86_64 => "x86_64-unknown-linux-gnu",
            Self::AArch64 => "aarch64-unknown-linux-gnu",
            Self::Arm => "armv7-unknown-linux-gnueabihf",
            Self::RiscV32 => "riscv32-unknown-linux-gnu",
            Self::RiscV64 => "riscv64-unknown-linux-gnu",
        }
    }

    /// Its `e_machine`.
    pub fn elf_number(self) -> u16 {
        match self {
            Self::X86_64 => elf::EM_X86_64,
            Self::AArch64 => elf::EM_AARCH64,
            Self::Arm => elf::EM_ARM,
            Self::RiscV32 | Self::RiscV64 => elf::EM_RISCV,
        }
    }

    pub fn is_riscv(self) -> bool {
        matches!(self, Self::RiscV32 | Self::RiscV64)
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
            elf::EM_ARM if is_big_endian => "big-endian Arm".to_owned(),
            elf::EM_ARM => return Ok(Self::Arm),
            elf::EM_RISCV if is_big_endian => "big-endian RISC-V".to_owned(),
            elf::EM_RISCV if class == elf::ELFCLASS32 => return Ok(Self::RiscV32),
            elf::EM_RISCV => return Ok(Self::RiscV64),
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
            name if name.contains("eb") || name.ends_with("be") || name.starts_with("arm64") => None,
            name if name.starts_with("arm") || name.starts_with("thumb") => Some(Self::Arm),
            name if name.starts_with("riscv32") => Some(Self::RiscV32),
            name if name.starts_with("riscv64") => Some(Self::RiscV64),
            _ => None,
        }
    }
}
