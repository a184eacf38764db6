//! The floating-point literals of LLVM 23 and later: decimals in every type, `+inf`, `+qnan`, `-snan(0x1)`, and `f0x`
//! before the bits of whatever has no short decimal form.

use crate::ir::Type;
use rustc_apfloat::ieee::{BFloat, Double, Half, Quad, Single, X87DoubleExtended};
use rustc_apfloat::ppc::DoubleDouble;
use rustc_apfloat::{Float, Round, Status};

/// Converting decimal digits takes quadratic time.
const MAX_LENGTH: usize = 20_000;

/// Calls a generic function with the format of a type.
macro_rules! in_format {
    ($ty:expr, $function:ident($($argument:expr),*)) => {
        match $ty {
            Type::Half => $function::<Half>($($argument),*),
            Type::BFloat => $function::<BFloat>($($argument),*),
            Type::Float => $function::<Single>($($argument),*),
            Type::X86Fp80 => $function::<X87DoubleExtended>($($argument),*),
            Type::Fp128 => $function::<Quad>($($argument),*),
            Type::PpcFp128 => $function::<DoubleDouble>($($argument),*),
            _ => $function::<Double>($($argument),*),
        }
    };
}

/// `words` are those of the constant's record.
pub fn print(ty: &Type, [first, second]: [u64; 2]) -> String {
    let bits = match ty {
        Type::X86Fp80 => u128::from(first) << 16 | u128::from(second as u16),
        _ => u128::from(second) << 64 | u128::from(first),
    };
    // Only text that gives the same bits back will do.
    let short = Some(in_format!(ty, short_form(bits))).filter(|text| in_format!(ty, bits_of(text)) == Some(bits));
    let digits = ty.float_bits().unwrap_or(0) as usize / 4;
    short.unwrap_or_else(|| format!("f0x{bits:0digits$X}"))
}

/// `None` if the text is no literal, or the number is too large or too small for the type.
pub fn parse(ty: &Type, text: &str) -> Option<[u64; 2]> {
    let bits = match text.strip_prefix("f0x") {
        Some(digits) if ty.float_bits() == Some(digits.len() as u32 * 4) => u128::from_str_radix(digits, 16).ok()?,
        None if text.len() <= MAX_LENGTH => in_format!(ty, bits_of(text))?,
        _ => return None,
    };
    Some(match ty {
        Type::X86Fp80 => [(bits >> 16) as u64, u64::from(bits as u16)],
        _ => [bits as u64, (bits >> 64) as u64],
    })
}

fn short_form<F: Float>(bits: u128) -> String {
    let value = F::from_bits(bits);
    let sign = if value.is_negative() { '-' } else { '+' };
    if value.is_infinite() {
        return format!("{sign}inf");
    }
    if !value.is_nan() {
        let padding = 0;
        return format!("{value:#padding$.6}");
    }
    let payload = bits & ((1 << (F::PRECISION - 2)) - 1);
    match (value.is_signaling(), payload) {
        (false, 0) => format!("{sign}qnan"),
        (false, _) => format!("{sign}nan(0x{payload:X})"),
        (true, _) => format!("{sign}snan(0x{payload:X})"),
    }
}

fn bits_of<F: Float>(text: &str) -> Option<u128> {
    let unsigned = text.strip_prefix(['+', '-']).unwrap_or(text);
    let payload = |name| u128::from_str_radix(unsigned.strip_prefix(name)?.strip_suffix(')')?, 16).ok();
    let magnitude = match unsigned {
        "inf" => F::INFINITY,
        "qnan" => F::NAN,
        _ if let Some(payload) = payload("nan(0x") => F::qnan(Some(payload)),
        _ if let Some(payload) = payload("snan(0x") => F::snan(Some(payload)),
        _ if unsigned.starts_with(|first: char| first.is_ascii_digit()) => {
            let parsed = F::from_str_r(text, Round::NearestTiesToEven).ok()?;
            let is_lost = parsed.value.is_infinite() || parsed.value.is_zero() && parsed.status != Status::OK;
            return (!is_lost).then(|| parsed.value.to_bits());
        }
        _ => return None,
    };
    Some(if text.starts_with('-') { -magnitude } else { magnitude }.to_bits())
}
