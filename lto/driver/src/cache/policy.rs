//! How large and how old the cache may get, in the words of lld's `--thinlto-cache-policy`.

use crate::units::{parse_duration, parse_size};
use std::time::Duration;

/// Zero turns a limit off.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Policy {
    /// How often to look for expired entries.
    pub interval: Duration,
    pub expiry: Duration,
    pub bytes: u64,
    pub files: u64,
    /// The share of the disk's available space, counting the cache's own.
    pub percent: u64,
}

impl Default for Policy {
    fn default() -> Self {
        let interval = Duration::from_mins(20);
        let expiry = Duration::from_hours(7 * 24);
        Self { interval, expiry, bytes: 5 << 30, files: 1_000_000, percent: 75 }
    }
}

impl Policy {
    /// The error is the remedy.
    pub fn parse(text: &str) -> Result<Self, &'static str> {
        const DURATION: &str = "a duration is a number with s, m, h or d";
        let mut policy = Self::default();
        for clause in text.split(':').filter(|clause| !clause.is_empty()) {
            match clause.split_once('=').unwrap_or((clause, "")) {
                ("prune_interval", value) => policy.interval = parse_duration(value).ok_or(DURATION)?,
                ("prune_after", value) => policy.expiry = parse_duration(value).ok_or(DURATION)?,
                ("cache_size_bytes", value) => {
                    policy.bytes = parse_size(value).ok_or("cache_size_bytes takes a size such as 512m or 4g")?;
                }
                ("cache_size_files", value) => {
                    policy.files = value.parse().map_err(|_| "cache_size_files takes a number")?;
                }
                ("cache_size", value) => {
                    let percent = value.strip_suffix('%').and_then(|number| number.parse().ok());
                    policy.percent = percent.filter(|&percent| percent <= 100).ok_or("cache_size takes 0% to 100%")?;
                }
                _ => {
                    return Err(
                        "the keys are cache_size, cache_size_bytes, cache_size_files, prune_after and prune_interval",
                    );
                }
            }
        }
        Ok(policy)
    }
}
