//! Parses JSON into a tree and into typed rows, and writes both out.

use driver::{Checksum, Random, rounds};
use serde_json::{Value, json};

type Row = (u32, f64, String, Vec<i64>);

fn random_value(random: &mut Random, depth: u32) -> Value {
    match depth {
        0 => json!([random.below(100_000), random.real(), random.text(5) + "\n", [-1, random.below(1000), 3]]),
        1 => (0..8).map(|_| random_value(random, 0)).collect(),
        _ => (0..8).map(|_| (random.word(), random_value(random, depth - 1))).collect(),
    }
}

fn main() {
    let mut random = Random::default();
    let mut checksum = Checksum::default();
    let nested = serde_json::to_string_pretty(&random_value(&mut random, 3)).unwrap();
    let table = (0..1000).map(|_| random_value(&mut random, 0)).collect::<Value>().to_string();
    for _ in 0..rounds() {
        let tree: Value = serde_json::from_str(&nested).unwrap();
        checksum.mix_bytes(&serde_json::to_vec(&tree).unwrap());
        let rows: Vec<Row> = serde_json::from_str(&table).unwrap();
        checksum.mix_bytes(&serde_json::to_vec_pretty(&rows).unwrap());
    }
    checksum.print();
}
