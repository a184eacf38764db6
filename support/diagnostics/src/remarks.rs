//! What link-time optimization did with each definition, for the linker's explanations.

/// A function or variable of the bitcode. Sizes of code are the optimizer's, in units of about one instruction.
#[derive(Clone, Debug, Default)]
pub struct Definition {
    pub name: Vec<u8>,
    /// The input that it came from, as messages name it.
    pub input: String,
    pub outcome: Outcome,
    pub size_before: u32,
    pub size_after: u32,
    /// The size of a variable.
    pub data_bytes: u64,
    /// The callers that took in its code, once for each call, as positions in the list of definitions.
    pub inlined_into: Vec<usize>,
    /// The size of all those copies.
    pub inlined_size: u64,
    /// Who compiled it, if it is a function that was kept.
    pub backend: Option<Backend>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Backend {
    Ingot,
    /// With the reason.
    Llvm(&'static str),
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Outcome {
    /// Nothing could reach it, so it was never decoded and has no size.
    #[default]
    Unreached,
    Kept,
    /// The passes left it without users.
    Removed,
    /// It was identical to the definition at this position.
    Merged(usize),
}
