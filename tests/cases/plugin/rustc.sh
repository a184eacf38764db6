# shellcheck shell=bash
# rustc's own flag for a plugin works with ours.
# shellcheck source=tests/tools.sh
source "$TESTS/tools.sh"
files <<'END'
--- helper.rs
pub fn twice(x: usize) -> usize { if x > 99 { panic!("large") } else { 2 * x } }
--- main.rs
fn main() { println!("{}", helper::twice(std::env::args().count() + 20)); }
END
rustc -O -Clinker-plugin-lto --crate-type=lib helper.rs
rustc -O -Clinker-plugin-lto="$(ingot plugin-path)" -Clink-arg=-fuse-ld=bfd --edition=2024 --extern helper=libhelper.rlib \
    -Clink-arg=-Wl,-plugin-opt=lto-print-changes -Wlinker-messages main.rs 2>changes
has 'inlined helper::twice' cat changes
prints 42 ./main
