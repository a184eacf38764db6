//! Bitcode stored in a program, and recompiling the program from it for another CPU.

mod container;
mod cpu;
mod moving;
mod program;

pub use container::{Container, Header};
pub use cpu::Cpu;
pub use moving::{MoveToCpu, baseline_cpu};
pub use program::{Stored, replace_atomically, write_side_file};
