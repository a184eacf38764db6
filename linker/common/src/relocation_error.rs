//! Why a value could not be written into the field of a relocation.

/// Why a relocation could not be applied.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum RelocationError {
    OutsideSection,
    Overflow { value: i64, min: i64, max: i64 },
    Misaligned { alignment: u64 },
    UnexpectedCode,
}
