//! Hashes long and short messages through trait objects, and squeezes a stream out of SHAKE.

use driver::{Checksum, Random, rounds};
use sha3::digest::{DynDigest, ExtendableOutput};
use sha3::{Keccak256, Sha3_256, Sha3_512, Shake128};

fn main() {
    let text = Random::default().text(20_000).into_bytes();
    let mut hashers: Vec<Box<dyn DynDigest>> =
        vec![Box::new(Sha3_256::default()), Box::new(Sha3_512::default()), Box::new(Keccak256::default())];
    let mut stream = vec![0; 50_000];
    let mut checksum = Checksum::default();
    for round in 0..rounds() {
        for hasher in &mut hashers {
            hasher.update(&text[round..]);
            for length in 0..300 {
                let digest = hasher.finalize_reset();
                hasher.update(&digest);
                hasher.update(&text[..length]);
            }
            checksum.mix_bytes(&hasher.finalize_reset());
        }
        Shake128::digest_xof(&text[round..], &mut stream);
        checksum.mix_bytes(&stream);
    }
    checksum.print();
}
