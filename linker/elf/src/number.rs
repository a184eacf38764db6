//! Numbers as options and linker scripts write them, and as tables encode them.

/// Decimal, hexadecimal after `0x`, or octal after `0`.
pub fn parse_number(value: &[u8]) -> Result<u64, String> {
    let digits = str::from_utf8(value).map_err(|_| "its value is not UTF-8")?;
    let parsed = match digits.strip_prefix("0x").or_else(|| digits.strip_prefix("0X")) {
        Some(hex) => u64::from_str_radix(hex, 16),
        None if digits.starts_with('0') => u64::from_str_radix(digits, 8),
        None => digits.parse(),
    };
    parsed.map_err(|_| format!("`{digits}` is not a number"))
}

pub fn put_uleb128(bytes: &mut Vec<u8>, mut value: u64) {
    while value >= 0x80 {
        bytes.push(value as u8 | 0x80);
        value >>= 7;
    }
    bytes.push(value as u8);
}
