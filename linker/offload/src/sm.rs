//! NVIDIA's architectures, and which code runs on which.

use std::fmt;
use std::str::FromStr;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Sm {
    pub number: u32,
    pub compatibility: Compatibility,
}

/// Which other architectures can run the code.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Compatibility {
    AllLater,
    /// The suffix `f`.
    Family,
    /// The suffix `a`.
    None,
}

impl Sm {
    /// Whether code compiled for `self` may be linked into code for `target`.
    pub fn suits(self, target: Self) -> bool {
        match self.compatibility {
            Compatibility::AllLater => self.number <= target.number,
            Compatibility::Family => {
                target.compatibility >= Compatibility::Family
                    && self.number / 10 == target.number / 10
                    && self.number <= target.number
            }
            Compatibility::None => self == target,
        }
    }

    /// The first version of PTX that knows the architecture, as in `+ptx78`.
    pub fn oldest_ptx(self) -> u32 {
        let plain = match self.number {
            ..=80 => 70,
            86 => 71,
            87 => 74,
            89 | 90 => 78,
            100 | 101 => 86,
            120 => 87,
            103 | 121 => 88,
            _ => 90,
        };
        plain.max(match self.compatibility {
            Compatibility::AllLater => 0,
            Compatibility::Family => 88,
            Compatibility::None => 80,
        })
    }
}

impl FromStr for Sm {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let parsed = text.strip_prefix("sm_").and_then(|rest| {
            let suffixes = [("a", Compatibility::None), ("f", Compatibility::Family), ("", Compatibility::AllLater)];
            suffixes.into_iter().find_map(|(suffix, compatibility)| {
                Some(Self { number: rest.strip_suffix(suffix)?.parse().ok()?, compatibility })
            })
        });
        parsed
            .filter(|arch| (20..1000).contains(&arch.number))
            .ok_or_else(|| format!("'{text}' is no architecture such as sm_80"))
    }
}

impl fmt::Display for Sm {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "sm_{}{}", self.number, ["", "f", "a"][self.compatibility as usize])
    }
}
