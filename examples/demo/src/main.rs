//! Adds up the areas of a growing rectangle, through calls into another crate.

use shapes::Rectangle;

fn main() {
    let steps = std::env::args().nth(1).and_then(|steps| steps.parse().ok()).unwrap_or(10);
    let tile = Rectangle { width: 3, height: 2 };
    let mut total = 0;
    for factor in 1..=steps {
        total += tile.scaled(factor).area();
    }
    println!("total area: {total}");
}
