//! Digits of e by binary splitting, whose products recurse through Karatsuba and Toom-3.

use driver::{Checksum, rounds};
use num_bigint::BigUint;

/// The numerator and denominator of the sum of `from! / k!`, for k after `from` up to `to`.
fn series(from: usize, to: usize) -> (BigUint, BigUint) {
    if to == from + 1 {
        return (1u32.into(), to.into());
    }
    let middle = (from + to) / 2;
    let (low_numerator, low_denominator) = series(from, middle);
    let (high_numerator, high_denominator) = series(middle, to);
    (low_numerator * &high_denominator + high_numerator, low_denominator * high_denominator)
}

fn main() {
    let mut checksum = Checksum::default();
    for round in 0..rounds() {
        let (numerator, denominator) = series(0, 10_000 + round);
        let digits = numerator * BigUint::from(10u32).pow(10_000) / denominator;
        checksum.mix_bytes(digits.to_string().as_bytes());
        checksum.mix_bytes(&digits.sqrt().to_bytes_le());
    }
    checksum.print();
}
