//! Bitcode stored in a program, and recompiling the program from it for another CPU.

mod container;
mod cpu;
mod fields;
mod floats;
pub mod llvm_options;
mod moving;
mod old_scripts;
mod program;
mod strip;

pub use container::{Container, Header};
pub use cpu::Cpu;
pub use floats::SplitMultiplyAdds;
pub use moving::{MoveToCpu, baseline_cpu};
pub use program::{Stored, write_side_file};
