//! Deflates text at three levels, and inflates it.

use driver::{Checksum, Random, rounds};
use miniz_oxide::deflate::compress_to_vec_zlib;
use miniz_oxide::inflate::decompress_to_vec_zlib;

fn main() {
    let text = Random::default().text(30_000).into_bytes();
    let mut checksum = Checksum::default();
    for _ in 0..rounds() {
        for level in [1, 3, 6] {
            let packed = compress_to_vec_zlib(&text, level);
            for _ in 0..3 {
                assert!(decompress_to_vec_zlib(&packed).unwrap() == text);
            }
            checksum.mix_bytes(&packed);
        }
    }
    checksum.print();
}
