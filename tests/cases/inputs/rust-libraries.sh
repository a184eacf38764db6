# shellcheck shell=bash
# Rust's std joins LTO when the link has bitcode, and stays native otherwise or when told to.
cat >main.rs <<'EOF'
fn main() {
    let big = std::hint::black_box(u128::MAX) / std::hint::black_box(u128::MAX / 42);
    print!("{big} {}", std::panic::catch_unwind(|| std::panic::resume_unwind(Box::new(()))).is_err());
}
EOF
build() {
    rustc -O -Clinker=clang-22 -Clink-arg=--ld-path="$INGOT" -Clink-arg=-Wl,--no-lto-fallback -Cstrip=debuginfo main.rs "$@"
}
loaded_size() { size "$1" | awk 'NR == 2 { print $1 + $2 }'; }
build -o native -Clink-arg=-Wl,--llvm-library=/nonexistent
build -o without -Clinker-plugin-lto -Clink-arg=-Wl,--no-rlib-lto
build -o with -Clinker-plugin-lto
for program in native without with; do prints "42 true" ./$program; done
[ "$(loaded_size with)" -lt "$(loaded_size without)" ]
