# shellcheck shell=bash
# Rust and C are inlined into each other, and a panic unwinds through both to catch_unwind.
files <<'EOF'
--- main.rs
use std::hint::black_box;
unsafe extern "C-unwind" {
    fn c_add(a: i32, b: i32) -> i32;
    fn c_relay(x: i32) -> i32;
}
#[unsafe(no_mangle)]
extern "C" fn rust_double(x: i32) -> i32 { x.wrapping_mul(2) }
#[unsafe(no_mangle)]
extern "C-unwind" fn rust_check(x: i32) -> i32 { if x > 0 { panic!("positive") } else { x } }
struct Guard;
impl Drop for Guard { fn drop(&mut self) { print!("dropped "); } }
fn main() {
    std::panic::set_hook(Box::new(|_| {}));
    let caught = std::panic::catch_unwind(|| { let _guard = Guard; unsafe { c_relay(black_box(1)) } });
    print!("{} {:?}", unsafe { c_add(black_box(2), black_box(3)) }, caught.unwrap_err().downcast_ref::<&str>());
}
--- glue.c
int rust_double(int), rust_check(int);
int c_add(int a, int b) { return rust_double(a) + b; }
int c_relay(int x) { return rust_check(x) + 1; }
EOF
cc -O2 -flto=thin -fexceptions -c glue.c
rustc --edition=2024 -O -Clinker-plugin-lto -Clinker=clang-22 -Cstrip=debuginfo -Clink-arg=glue.o \
    -Clink-arg=--ld-path="$TESTS/checked-link" -Clink-arg=-Wl,--lto-print-changes \
    -Wlinker-messages main.rs -o app 2>changes
prints 'dropped 7 Some("positive")' ./app
has "inlined rust_double into c_add" cat changes
has "inlined c_add into main::main" cat changes

# What only names the frames of a backtrace is cold, so it is small and quick to compile.
echo 'fn main() { assert!(std::env::args().count() > 1); }' >fails.rs
rustc -O -g -Clinker-plugin-lto -Clinker=clang-22 -Clink-arg=--ld-path="$INGOT" -Clink-arg=-Wl,-Map=map fails.rs
has '\.text\.unlikely\..*gimli.*parse_attribute' cat map
RUST_BACKTRACE=1 ./fails 2>trace || true
has 'at .*fails\.rs:1' cat trace
# Cargo's release profile links at -O3, where Ingot's back end has the cold code, though the library wants it small.
rustc -Copt-level=3 -Clinker-plugin-lto -Clinker=clang-22 -Clink-arg=--ld-path="$INGOT" \
    -Clink-arg=-Wl,--lto-report=report.json fails.rs
python3 - <<'END'
import json
symbols = json.load(open("report.json"))["symbols"]
assert {it.get("backend") for it in symbols if it["state"] == "live" and "gimli::Context>::new" in it["name"]} == {"ingot"}
END
