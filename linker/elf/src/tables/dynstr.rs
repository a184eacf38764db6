//! The string table of the dynamic section.

use rustc_hash::FxHashMap;

/// `.dynstr`
#[derive(Default)]
pub struct Strings {
    pub bytes: Vec<u8>,
    /// Names that several tables repeat.
    shared: FxHashMap<Vec<u8>, u32>,
}

impl Strings {
    pub fn add(&mut self, text: &[u8]) -> u32 {
        if let Some(&offset) = self.shared.get(text) {
            return offset;
        }
        let offset = self.append(text);
        self.shared.insert(text.to_vec(), offset);
        offset
    }

    pub(super) fn append(&mut self, text: &[u8]) -> u32 {
        let offset = self.bytes.len() as u32;
        self.bytes.extend(text.iter().chain(&[0]));
        offset
    }
}
