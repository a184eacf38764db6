//! How entries and their fields are encoded, for the cursor and the sink alike.

pub const END_BLOCK: u64 = 0;
pub const ENTER_BLOCK: u64 = 1;
pub const DEFINE_ABBREVIATION: u64 = 2;
pub const UNABBREVIATED: u64 = 3;
pub const FIRST_ABBREVIATION: u64 = 4;

/// How an abbreviation encodes one field.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Encoding {
    Literal(u64),
    Fixed(u32),
    Vbr(u32),
    /// A length, then that many of the encoding that follows.
    Array,
    Char6,
    Blob,
}

/// Signed fields keep their sign in the low bit; "minus zero" stands for the minimum.
pub fn decode_signed(field: u64) -> i64 {
    match field {
        1 => i64::MIN,
        _ if field & 1 == 0 => (field >> 1) as i64,
        _ => -((field >> 1) as i64),
    }
}

pub fn encode_signed(value: i64) -> u64 {
    (value.unsigned_abs() << 1) | u64::from(value < 0)
}
