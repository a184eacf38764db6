//! What the Rust drivers of the run-time suite share: seeded input, and a checksum of the results.

pub fn rounds() -> usize {
    let argument = std::env::args().nth(1).expect("the number of rounds");
    argument.parse().expect("a number of rounds")
}

#[derive(Default)]
pub struct Random(u64);

impl Random {
    pub fn below(&mut self, limit: usize) -> usize {
        self.0 = self.0.wrapping_mul(6364136223846793005).wrapping_add(1442695040888963407);
        (((self.0 >> 32) * limit as u64) >> 32) as usize
    }

    /// From 0 up to 1.
    pub fn real(&mut self) -> f64 {
        self.below(1 << 24) as f64 / f64::from(1 << 24)
    }

    /// A word of a small vocabulary, in which some are far more common than others.
    pub fn word(&mut self) -> String {
        let rarity = self.below(2000) + 1;
        let mut digits = (self.below(rarity) as u32).wrapping_mul(2654435761);
        let mut word = String::new();
        for _ in 0..2 + digits % 6 {
            word.push(char::from(b'a' + (digits % 23) as u8));
            digits /= 23;
        }
        word
    }

    pub fn text(&mut self, words: usize) -> String {
        let words: Vec<String> = (0..words).map(|_| self.word()).collect();
        words.join(" ")
    }
}

#[derive(Default)]
pub struct Checksum(u64);

impl Checksum {
    pub fn mix(&mut self, value: u64) {
        self.0 = (self.0 ^ value).wrapping_mul(1099511628211);
        self.0 ^= self.0 >> 29;
    }

    pub fn mix_real(&mut self, value: f64) {
        assert!(value.is_finite());
        self.mix(value.to_bits());
    }

    pub fn mix_bytes(&mut self, bytes: &[u8]) {
        let (words, rest) = bytes.as_chunks();
        for &word in words {
            self.mix(u64::from_le_bytes(word));
        }
        for &byte in rest {
            self.mix(byte.into());
        }
    }

    pub fn print(&self) {
        println!("{:016x}", self.0);
    }
}
