# shellcheck shell=bash
# Panics run drops and are caught in the back end's code, a backtrace names its frames, and its probes find the guard page.
# shellcheck source=tests/cases/backend/both-targets.bash
source "$TESTS/cases/backend/both-targets.bash"
cat >main.rs <<'END'
use std::hint::black_box;
use std::panic::{catch_unwind, resume_unwind};
struct Note(u32);
impl Drop for Note { fn drop(&mut self) { print!("~{} ", self.0) } }
#[inline(never)]
fn descend(depth: u32) -> u32 {
    let _note = Note(depth);
    if depth == 0 { return [1, 2][black_box(2)] }
    descend(depth - 1) + 1
}
#[inline(never)]
extern "C" fn must_not_unwind() { descend(0); }
#[inline(never)]
fn overflow(depth: usize) -> u8 {
    let mut bytes = std::mem::MaybeUninit::<[u8; 300_000]>::uninit();
    black_box(&mut bytes);
    if depth == 0 { 0 } else { black_box(overflow(depth - 1)) }
}
#[inline(never)]
fn traced() -> bool { std::backtrace::Backtrace::force_capture().to_string().contains("main::main") }
fn main() {
    std::panic::set_hook(Box::new(|_| {}));
    match std::env::args().nth(1).as_deref() {
        Some("abort") => drop(catch_unwind(|| must_not_unwind())),
        Some(_) => drop(std::thread::spawn(|| overflow(black_box(1000))).join()),
        None => {
            let kept = black_box((3u64, 4.5));
            let again = catch_unwind(|| { let _note = Note(9); resume_unwind(catch_unwind(|| descend(2)).unwrap_err()) });
            let joined = std::thread::spawn(|| descend(1)).join();
            println!("{} {} {kept:?} {}", again.is_err(), joined.is_err(), black_box(traced()));
        }
    }
}
END
for level in 0 3; do
    rust_by ingot -Copt-level=$level -Cstrip=debuginfo main.rs -o app
    prints '~0 ~1 ~2 ~9 ~0 ~1 true true (3, 4.5) true' run ./app
    if run ./app abort 2>errors; then false; fi
    has 'non-unwinding panic' cat errors
    if run ./app overflow 2>errors; then false; fi
    has 'has overflowed its stack' cat errors
done
