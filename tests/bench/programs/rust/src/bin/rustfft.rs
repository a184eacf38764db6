//! FFTs of sizes for which the planner picks different algorithms, which it nests as trait objects.

use driver::{Checksum, Random, rounds};
use rustfft::FftPlanner;
use rustfft::num_complex::Complex64;

fn main() {
    let mut random = Random::default();
    let mut checksum = Checksum::default();
    let mut planner = FftPlanner::new();
    let plans = [4096, 2187, 3600, 1001, 1009, 719].map(|size| planner.plan_fft_forward(size));
    let signal: Vec<Complex64> = (0..4096).map(|_| Complex64::new(random.real(), random.real())).collect();
    for round in 0..rounds() {
        for plan in &plans {
            let mut spectrum = signal[..plan.len()].to_vec();
            plan.process(&mut spectrum);
            checksum.mix_real(spectrum[round % plan.len()].norm_sqr());
        }
    }
    checksum.print();
}
