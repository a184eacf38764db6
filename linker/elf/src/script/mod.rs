//! The text languages of ELF links: linker scripts, version scripts and dynamic lists.
//!
//! All linker scripts of a link, and its `--defsym` options, are read into one [`Script`]. Resolution takes the
//! symbols from it, and layout runs its statements.

mod commands;
mod expression;
mod lexer;
mod memory;
mod overlay;
mod rules;
mod sections;
mod versions;

pub use commands::{Command, Parser};
pub use expression::{Binary, Builtin, Expression};
pub use lexer::Location;
pub use rules::Sort;
pub use versions::{Version, parse_versions};

use crate::origin::Origin;
use rules::Rule;
use rustc_hash::FxHashSet;

#[derive(Default)]
pub struct Script<'a> {
    /// Those outside any output section, in order.
    pub statements: Vec<Statement<'a>>,
    /// Those of `SECTIONS` commands that end in `INSERT`.
    pub insertions: Vec<Insertion<'a>>,
    /// A `SECTIONS` command replaces the default layout.
    pub has_sections: bool,
    pub outputs: Vec<OutputDescription<'a>>,
    pub rules: Vec<Rule<'a>>,
    pub assignments: Vec<Assignment<'a>>,
    /// Every symbol that an expression outside an assignment mentions, and those of `EXTERN`.
    pub needed: Vec<&'a [u8]>,
    /// The names of `--defsym`. They count as defined all through a script, wherever a driver puts the option.
    pub predefined: FxHashSet<&'a [u8]>,
    pub regions: Vec<Region<'a>>,
    pub segments: Option<Vec<SegmentDescription<'a>>>,
    pub entry: Option<&'a [u8]>,
    pub versions: Vec<Version<'a>>,
    /// `OUTPUT_FORMAT(binary)`
    pub is_binary: bool,
    /// The file that `OUTPUT` names.
    pub output: Option<&'a [u8]>,
    pub prohibitions: Vec<Prohibition<'a>>,
    /// `FORCE_COMMON_ALLOCATION` and `FORCE_GROUP_ALLOCATION`
    pub defines_commons: bool,
    pub dissolves_groups: bool,
}

/// `NOCROSSREFS`: no output section of the first list may refer to another of the second.
pub struct Prohibition<'a> {
    pub from: Vec<&'a [u8]>,
    pub to: Vec<&'a [u8]>,
}

/// The numbers are indices into the lists of [`Script`].
pub enum Statement<'a> {
    Assign(usize),
    Move(Located<'a>),
    /// An expression that is there for its `ASSERT`.
    Check(Located<'a>),
    Output(usize),
    Inputs(u32),
    /// A number of this many bytes.
    Data(u64, Located<'a>),
    Fill(Located<'a>),
}

pub struct Located<'a> {
    pub expression: Expression<'a>,
    pub location: Location<'a>,
}

pub struct Assignment<'a> {
    pub name: &'a [u8],
    pub value: Located<'a>,
    pub condition: Condition,
    pub hidden: bool,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Condition {
    Always,
    /// `x = DEFINED(x) ? x : ...`
    IfUndefined,
    /// `PROVIDE`: only if something uses the name and nothing defines it.
    IfNeeded,
}

pub struct Insertion<'a> {
    pub statements: Vec<Statement<'a>>,
    pub anchor: &'a [u8],
    pub after: bool,
}

/// The description of an output section.
#[derive(Default)]
pub struct OutputDescription<'a> {
    pub name: &'a [u8],
    pub statements: Vec<Statement<'a>>,
    pub kind: OutputType,
    pub address: Option<Located<'a>>,
    pub load_address: Option<Located<'a>>,
    pub alignment: Option<Located<'a>>,
    /// `ALIGN_WITH_INPUT`: the load address is padded as much as the address is.
    pub pads_load_address: bool,
    pub member_alignment: Option<Located<'a>>,
    pub fill: Option<Located<'a>>,
    pub region: Option<&'a [u8]>,
    pub load_region: Option<&'a [u8]>,
    pub segments: Vec<&'a [u8]>,
    /// `ONLY_IF_RW` or `ONLY_IF_RO`.
    pub only_if_writable: Option<bool>,
    /// If it is part of an `OVERLAY`, the index of that overlay's first section.
    pub overlay: Option<usize>,
}

#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub enum OutputType {
    #[default]
    AsInputs,
    NoLoad,
    Unallocated,
    ReadOnly,
}

pub struct Region<'a> {
    /// Its own, then its aliases.
    pub names: Vec<&'a [u8]>,
    pub attributes: &'a [u8],
    pub origin: Located<'a>,
    pub length: Located<'a>,
}

/// An entry of `PHDRS`.
#[derive(Default)]
pub struct SegmentDescription<'a> {
    pub name: &'a [u8],
    pub kind: u32,
    pub has_headers: bool,
    pub load_address: Option<Located<'a>>,
    pub flags: Option<Located<'a>>,
}

impl OutputDescription<'_> {
    pub fn discards(&self) -> bool {
        self.name == b"/DISCARD/"
    }
}

impl Script<'_> {
    /// The first rule that takes a section, passing over those of the `disabled` outputs.
    pub fn rule_for(&self, origin: Option<&Origin>, name: &[u8], flags: u32, disabled: &[usize]) -> Option<u32> {
        let takes = |rule: &Rule<'_>| rule.takes(origin, name, flags) && !disabled.contains(&rule.output);
        self.rules.iter().position(takes).map(|index| index as u32)
    }

    /// LTO gives each definition a section of its own, which a script written for its `family`, such as plain `.text`,
    /// does not expect.
    pub fn rule_for_compiled(
        &self,
        origin: Option<&Origin>,
        name: &[u8],
        family: &[u8],
        flags: u32,
        disabled: &[usize],
    ) -> Option<u32> {
        let own = self.rule_for(origin, name, flags, disabled);
        let is_meant = |&rule: &u32| own.is_none_or(|own| rule < own && self.rules[rule as usize].names_files());
        self.rule_for(origin, family, flags, disabled).filter(is_meant).or(own)
    }

    pub fn has_keep(&self) -> bool {
        self.rules.iter().any(|rule| rule.keep)
    }

    pub fn region_named(&self, name: &[u8]) -> Option<usize> {
        self.regions.iter().position(|region| region.names.contains(&name))
    }
}
