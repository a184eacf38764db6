//! The `ingot` command: arguments and wiring.

fn main() {}
