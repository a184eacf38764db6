//! AMD's target IDs, such as `gfx90a:xnack+`: a processor, and the modes in which it must be for the code to run.

use std::collections::BTreeSet;
use std::fmt;
use std::str::FromStr;

/// In the order in which an ID lists them.
const FEATURES: [&str; 2] = ["sramecc", "xnack"];

/// Each generic processor, and those that run its code.
const FAMILIES: [(&str, &[&str]); 6] = [
    ("gfx9-generic", &["gfx900", "gfx902", "gfx904", "gfx906", "gfx909", "gfx90c"]),
    ("gfx9-4-generic", &["gfx942", "gfx950"]),
    ("gfx10-1-generic", &["gfx1010", "gfx1011", "gfx1012", "gfx1013"]),
    ("gfx10-3-generic", &["gfx1030", "gfx1031", "gfx1032", "gfx1033", "gfx1034", "gfx1035", "gfx1036"]),
    ("gfx11-generic", &["gfx1100", "gfx1101", "gfx1102", "gfx1103", "gfx1150", "gfx1151", "gfx1152", "gfx1153"]),
    ("gfx12-generic", &["gfx1200", "gfx1201"]),
];

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct TargetId {
    /// It is for one processor rather than a family. This comes first, so that such code is preferred.
    is_specific: bool,
    pub processor: String,
    /// One for each of [`FEATURES`]. Code with `None` runs in either mode.
    modes: [Option<bool>; 2],
}

impl TargetId {
    /// Whether code compiled for `self` may be linked into code for `target`.
    pub fn suits(&self, target: &Self) -> bool {
        let is_family = FAMILIES
            .iter()
            .any(|(generic, members)| *generic == self.processor && members.contains(&&*target.processor));
        let modes_agree = self.modes.iter().zip(&target.modes).all(|(own, wanted)| own.is_none() || own == wanted);
        (self.processor == target.processor || is_family) && modes_agree
    }

    /// Takes the modes from a list of LLVM's, such as `+dpp,-xnack`.
    #[must_use]
    pub fn with_features(mut self, features: &str) -> Self {
        for (name, mode) in FEATURES.iter().zip(&mut self.modes) {
            if let Some(feature) = features.split(',').rfind(|feature| feature.get(1..) == Some(name)) {
                *mode = Some(feature.starts_with('+'));
            }
        }
        self
    }

    /// The modes as LLVM spells them.
    pub fn features(&self) -> Vec<String> {
        self.signs().map(|(name, sign)| format!("{sign}{name}")).collect()
    }

    fn signs(&self) -> impl Iterator<Item = (&'static str, char)> {
        FEATURES.into_iter().zip(self.modes).filter_map(|(name, mode)| Some((name, if mode? { '+' } else { '-' })))
    }

    /// `None` where it does not matter.
    pub fn sramecc_and_xnack(&self) -> [Option<bool>; 2] {
        self.modes
    }

    /// Up to gfx9 there is no other.
    pub fn default_wavefront_size(&self) -> u32 {
        if self.processor.starts_with("gfx1") { 32 } else { 64 }
    }

    /// The IDs to link for, given those of the files. A runtime takes the first code that fits, so the IDs of one
    /// processor must all name the same features. One that is silent on a feature takes each mode that another names.
    pub fn complete(ids: &[Self]) -> BTreeSet<Self> {
        let mut complete: BTreeSet<Self> = ids.iter().cloned().collect();
        for feature in 0..FEATURES.len() {
            for id in std::mem::take(&mut complete) {
                let siblings = ids.iter().filter(|other| other.processor == id.processor);
                let named: BTreeSet<bool> = siblings.filter_map(|other| other.modes[feature]).collect();
                if id.modes[feature].is_some() || named.is_empty() {
                    complete.insert(id);
                    continue;
                }
                for mode in named {
                    let mut variant = id.clone();
                    variant.modes[feature] = Some(mode);
                    complete.insert(variant);
                }
            }
        }
        complete
    }
}

impl FromStr for TargetId {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let malformed = || format!("'{text}' is no architecture such as gfx90a or gfx90a:xnack+");
        let mut parts = text.split(':');
        let processor = parts.next().unwrap_or_default();
        let version = processor.strip_prefix("gfx").ok_or_else(malformed)?;
        let family = version.strip_suffix("-generic");
        let is_well_formed = match family {
            Some(family) => family.split('-').all(|number| number.parse::<u8>().is_ok()),
            None => {
                (3..=4).contains(&version.len()) && version.bytes().all(|it| matches!(it, b'0'..=b'9' | b'a'..=b'f'))
            }
        };
        if !is_well_formed {
            return Err(malformed());
        }
        let mut modes = [None; 2];
        for part in parts {
            let name = part.strip_suffix(['+', '-']).ok_or_else(malformed)?;
            let feature = FEATURES.iter().position(|known| *known == name).ok_or_else(malformed)?;
            if modes[feature].replace(part.ends_with('+')).is_some() {
                return Err(malformed());
            }
        }
        Ok(Self { is_specific: family.is_none(), processor: processor.to_owned(), modes })
    }
}

impl fmt::Display for TargetId {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.processor)?;
        self.signs().try_for_each(|(name, sign)| write!(f, ":{name}{sign}"))
    }
}
