//! The processors. Each implements [`Arch`] with a table of its relocations, its relaxations and its PLT code.

pub mod aarch64;
mod relocation;
mod target;
mod x86_64;

pub use relocation::{DynamicKind, Field, Formula, Relaxation, Site};
pub use target::{Arch, Plt, PltStyle};
pub use x86_64::X86_64;
