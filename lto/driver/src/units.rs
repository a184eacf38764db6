//! Sizes and durations as options spell them.

use std::time::Duration;

/// A number of bytes, with `k`, `m` or `g` for powers of 1024.
pub fn parse_size(text: &str) -> Option<u64> {
    scaled(&text.to_ascii_lowercase(), &[("k", 1 << 10), ("m", 1 << 20), ("g", 1 << 30), ("", 1)])
}

pub fn parse_duration(text: &str) -> Option<Duration> {
    scaled(text, &[("s", 1), ("m", 60), ("h", 3600), ("d", 86400)]).map(Duration::from_secs)
}

fn scaled(text: &str, units: &[(&str, u64)]) -> Option<u64> {
    units.iter().find_map(|&(unit, scale)| text.strip_suffix(unit)?.parse::<u64>().ok()?.checked_mul(scale))
}

pub fn show_size(bytes: u64) -> String {
    match [(30, "GiB"), (20, "MiB"), (10, "KiB")].into_iter().find(|&(shift, _)| bytes >> shift != 0) {
        Some((shift, unit)) => format!("{:.1} {unit}", bytes as f64 / (1u64 << shift) as f64),
        None => format!("{bytes} bytes"),
    }
}
