//! Wide integers and floating-point numbers, between their text and their words in bitcode.

use crate::bitstream::{decode_signed, encode_signed};
use crate::ir::Type;
use num_bigint::{BigInt, BigUint, Sign};

/// Words are low first, and missing ones are zero.
pub fn unsigned(words: &[u64]) -> BigInt {
    BigInt::from_bytes_le(Sign::Plus, &words.iter().flat_map(|word| word.to_le_bytes()).collect::<Vec<_>>())
}

pub fn signed(words: &[u64], bits: u64) -> BigInt {
    let value = unsigned(words);
    if bits > 0 && value.bit(bits - 1) { value - (BigInt::from(1) << bits) } else { value }
}

/// The two's complement, without high words that are zero, but with at least one word.
pub fn words(value: &BigInt, bits: u64) -> Vec<u64> {
    let mut words = (value & ((BigInt::from(1) << bits) - 1u8)).to_u64_digits().1;
    words.resize(words.len().max(1), 0);
    words
}

/// Records hold the words of a wide number with their signs in the lowest bit.
pub fn decode(fields: &[u64]) -> Vec<u64> {
    fields.iter().map(|&field| decode_signed(field) as u64).collect()
}

pub fn encode(value: &BigInt, bits: u64) -> Vec<u64> {
    words(value, bits).into_iter().map(|word| encode_signed(word as i64)).collect()
}

/// Takes the two bounds of a range from the front of its fields.
pub fn decode_range(fields: &mut &[u64], bits: u64) -> Option<[BigInt; 2]> {
    if bits <= 64 {
        let bounds = fields.split_off(..2)?;
        return Some([decode_signed(bounds[0]).into(), decode_signed(bounds[1]).into()]);
    }
    let counts = *fields.split_off_first()?;
    let mut bound = |count: u64| Some(signed(&decode(fields.split_off(..count as usize)?), bits));
    Some([bound(counts & 0xFFFF_FFFF)?, bound(counts >> 32)?])
}

pub fn encode_range(bounds: &[BigInt; 2], bits: u64) -> Vec<u64> {
    if bits <= 64 {
        return bounds.iter().flat_map(|bound| encode(&signed(&words(bound, bits), bits), 64)).collect();
    }
    let low = encode(&bounds[0], bits);
    let high = encode(&bounds[1], bits);
    [vec![low.len() as u64 | (high.len() as u64) << 32], low, high].concat()
}

/// The letter after `0x` for the types that are always written in hexadecimal.
pub fn float_letter(ty: &Type) -> Option<char> {
    Some(match ty {
        Type::Half => 'H',
        Type::BFloat => 'R',
        Type::X86Fp80 => 'K',
        Type::Fp128 => 'L',
        Type::PpcFp128 => 'M',
        _ => return None,
    })
}

pub fn float_text(ty: &Type, [first, second]: [u64; 2]) -> String {
    let double = match (float_letter(ty), ty) {
        (Some(letter), Type::Half | Type::BFloat) => return format!("0x{letter}{first:04X}"),
        (Some(letter), Type::X86Fp80) => return format!("0x{letter}{first:016X}{second:04X}"),
        (Some(letter), _) => return format!("0x{letter}{first:016X}{second:016X}"),
        // A conversion by the CPU would quiet a signalling NaN.
        (_, Type::Float) if f32::from_bits(first as u32).is_nan() => {
            f64::from_bits(first >> 31 << 63 | 0x7FF << 52 | (first & 0x7F_FFFF) << 29)
        }
        (_, Type::Float) => f32::from_bits(first as u32).into(),
        _ => f64::from_bits(first),
    };
    decimal(double).unwrap_or_else(|| format!("0x{:X}", double.to_bits()))
}

/// Six digits, if they give the number back. LLVM cuts the exact digits to some 20 bits before it rounds them, so
/// that 0.3 has a decimal form and 0.7 has none.
fn decimal(value: f64) -> Option<String> {
    let sign = if value.is_sign_negative() { "-" } else { "" };
    if !value.is_finite() {
        return None;
    }
    if value == 0.0 {
        return Some(format!("{sign}0.000000e+00"));
    }
    let biased = (value.to_bits() >> 52 & 0x7FF) as i32;
    let fraction = value.to_bits() & ((1 << 52) - 1);
    let significand = fraction | u64::from(biased != 0) << 52;
    let power = biased.max(1) - 1075 + significand.trailing_zeros() as i32;
    let odd = BigUint::from(significand >> significand.trailing_zeros());
    let exact = if power >= 0 { odd << power } else { odd * BigUint::from(5u8).pow(power.unsigned_abs()) };
    let digits = exact.to_string();
    let kept = &digits[..digits.len() - (exact.bits().saturating_sub(20) * 59 / 196) as usize];
    let rounded = ((format!("{kept:0<7.7}").parse::<u32>().ok()? + 5) / 10).to_string();
    let exponent = (digits.len() + rounded.len()) as i32 - 7 + power.min(0);
    let text = format!("{sign}{}.{}0e{exponent:+03}", &rounded[..1], &rounded[1..6]);
    (text.parse() == Ok(value)).then_some(text)
}

/// The bit pattern of a double in a narrower type, if no bit is lost.
pub fn narrow(double: u64, ty: &Type) -> Option<u64> {
    let (exponent_bits, fraction_bits) = match ty {
        Type::Double => return Some(double),
        Type::Float => (8, 23),
        Type::Half => (5, 10),
        Type::BFloat => (8, 7),
        _ => return None,
    };
    let bias = (1i64 << (exponent_bits - 1)) - 1;
    let top = (1i64 << exponent_bits) - 1;
    let fraction = double & ((1 << 52) - 1);
    let (exponent, significand, shift) = match (double >> 52 & 0x7FF) as i64 {
        0 => (0, fraction, 63),
        0x7FF => (top, fraction, 52 - fraction_bits),
        biased if biased - 1023 > bias => return None,
        biased if biased - 1023 + bias > 0 => (biased - 1023 + bias, fraction, 52 - fraction_bits),
        biased => (0, fraction | 1 << 52, (53 - fraction_bits - (biased - 1023 + bias)).min(63)),
    };
    let sign = double >> 63 << (exponent_bits + fraction_bits);
    (significand & ((1 << shift) - 1) == 0).then_some(sign | (exponent as u64) << fraction_bits | significand >> shift)
}
