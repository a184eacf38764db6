//! The libLLVM code generator: the only code that knows libLLVM, its pass pipelines and its options.
//!
//! [`LlvmGenerator`] serves links. It decides which of LLVM's passes each function needs, and writes the partition as
//! bitcode. Beneath it, [`Llvm`] is the library itself, which tools also use on single modules. It is loaded at run
//! time, in worker processes, and driven through its C API, so building Ingot needs no LLVM.

mod amdgpu;
mod api;
mod command_line;
mod context_profile;
mod elf;
mod failure;
mod flash;
mod frame_pointers;
mod generator;
mod global;
mod host;
mod intrinsics;
mod invocation;
mod large_data;
mod library;
mod library_hash;
mod limits;
mod llvm;
mod machine;
mod macho;
mod messages;
mod module;
mod neighbours;
mod openmp;
mod option_files;
mod options;
mod pipeline;
mod prepare;
mod ptx;
mod release;
mod shape;
mod stages;
mod target_options;
mod toolchain;
mod tools;
mod worker;

pub use generator::LlvmGenerator;
pub use ingot_codegen::{Compiled, Relocation};
pub use invocation::{CodeModel, Invocation, OptLevel, Stage};
pub use library::Version;
pub use library_hash::HashStore;
pub use llvm::Llvm;
pub use openmp::{OpenMp, OpenMpRound};
pub use options::Options;
