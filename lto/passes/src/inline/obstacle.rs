//! The reasons why a function can be inlined nowhere.

#[derive(Clone, Copy, Debug)]
pub enum Obstacle {
    NoCode,
    Isolated,
    Opaque,
    NoInline,
    Interposable,
    Pinned,
    Prologue,
    ReturnsTwice,
    Variadic,
    SpecialParameter,
    AddressedLabel,
    IndirectBranch,
    Funclet,
    DynamicAlloca,
    FrameBoundCall,
    OperandBundle,
}

#[rustfmt::skip]
ingot_bitcode::encodable!(enum Obstacle {
    NoCode, Isolated, Opaque, NoInline, Interposable, Pinned, Prologue, ReturnsTwice, Variadic, SpecialParameter,
    AddressedLabel, IndirectBranch, Funclet, DynamicAlloca, FrameBoundCall, OperandBundle,
});

impl Obstacle {
    /// What `--why-inline` prints.
    pub fn reason(self) -> &'static str {
        match self {
            Self::NoCode => "its code is not in the bitcode",
            Self::Isolated => "it uses a name that may stand for another object or function",
            Self::Opaque => "it is optnone (compiled at -O0), naked, noipa or a coroutine",
            Self::NoInline => "it is noinline",
            Self::Interposable => "another definition may replace it",
            Self::Pinned => "assembly text ties it to its file",
            Self::Prologue => "it has prologue data",
            Self::ReturnsTwice => "it returns twice",
            Self::Variadic => "it is variadic",
            Self::SpecialParameter => "a parameter is passed in a special way",
            Self::AddressedLabel => "the address of one of its labels is taken",
            Self::IndirectBranch => "it has a computed goto or an asm goto",
            Self::Funclet => "it uses Windows exception handling",
            Self::DynamicAlloca => "it allocates stack space at run time",
            Self::FrameBoundCall => "one of its calls needs its own frame, as setjmp does",
            Self::OperandBundle => "one of its calls has an operand bundle",
        }
    }
}

pub fn refuse_if<E>(condition: bool, reason: E) -> Result<(), E> {
    if condition { Err(reason) } else { Ok(()) }
}
