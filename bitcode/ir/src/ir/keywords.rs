//! Tables that pair values with their keywords in the text form.

pub struct Words<T: 'static>(pub &'static [(T, &'static str)]);

impl<T: PartialEq + Clone> Words<T> {
    /// Empty for a value that goes without saying.
    pub fn word(&self, value: T) -> &'static str {
        self.0.iter().find(|(known, _)| *known == value).map_or("", |(_, word)| word)
    }

    pub fn value(&self, word: &str) -> Option<T> {
        if word.is_empty() {
            return None;
        }
        self.0.iter().find(|(_, known)| *known == word).map(|(value, _)| value.clone())
    }
}

/// Words for sets of bits. One that covers others comes before them.
pub type Bits = Words<u64>;

impl Bits {
    /// The words for some bits, and the bits that have none.
    pub fn split(&self, mut bits: u64) -> (smallvec::SmallVec<[&'static str; 4]>, u64) {
        let mut words = smallvec::SmallVec::new();
        for &(mask, word) in self.0 {
            if mask != 0 && bits & mask == mask {
                words.push(word);
                bits &= !mask;
            }
        }
        (words, bits)
    }
}
