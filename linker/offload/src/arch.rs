//! A GPU architecture of either vendor.

use crate::amdgpu::TargetId;
use crate::sm::Sm;
use std::fmt;
use std::str::FromStr;

/// Of two architectures that suit the same target, the greater is the closer to it.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Arch {
    Nvidia(Sm),
    Amd(TargetId),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Vendor {
    Nvidia,
    Amd,
}

impl Arch {
    /// Whether code compiled for `self` may be linked into code for `target`.
    pub(crate) fn suits(&self, target: &Self) -> bool {
        match (self, target) {
            (Self::Nvidia(own), Self::Nvidia(target)) => own.suits(*target),
            (Self::Amd(own), Self::Amd(target)) => own.suits(target),
            _ => false,
        }
    }

    pub(crate) fn vendor(&self) -> Vendor {
        match self {
            Self::Nvidia(_) => Vendor::Nvidia,
            Self::Amd(_) => Vendor::Amd,
        }
    }
}

impl Vendor {
    pub fn of_triple(triple: &str) -> Option<Self> {
        match triple.split('-').next()? {
            "nvptx64" => Some(Self::Nvidia),
            "amdgcn" => Some(Self::Amd),
            _ => None,
        }
    }

    pub fn triple(self) -> &'static str {
        match self {
            Self::Nvidia => "nvptx64-nvidia-cuda",
            Self::Amd => "amdgcn-amd-amdhsa",
        }
    }
}

impl FromStr for Arch {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        if text.starts_with("gfx") {
            text.parse().map(Self::Amd)
        } else {
            text.parse().map(Self::Nvidia).map_err(|_| format!("'{text}' is no architecture such as sm_80 or gfx90a"))
        }
    }
}

impl fmt::Display for Arch {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Nvidia(sm) => sm.fmt(f),
            Self::Amd(id) => id.fmt(f),
        }
    }
}

impl fmt::Display for Vendor {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::Nvidia => "NVIDIA",
            Self::Amd => "AMD",
        })
    }
}
