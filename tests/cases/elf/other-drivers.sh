# shellcheck shell=bash
# gcc and rustc can use Ingot with the options that they pass.
mkdir bin && ln -s "$INGOT" bin/ld
printf '#include <iostream>\nint main() { try { throw 4; } catch (int n) { std::cout << n; } }' >main.cpp
g++ -Bbin -O2 -g -fno-use-linker-plugin main.cpp -o app
prints 4 ./app
has "Linker: ingot" llvm-readelf-22 -p .comment app

echo 'fn main() { print!("{}", std::panic::catch_unwind(|| std::panic::resume_unwind(Box::new(1))).is_err()) }' >main.rs
rustc -Clinker=clang-22 -Clink-arg=--ld-path="$INGOT" main.rs -o app
prints true ./app
has "Linker: ingot" llvm-readelf-22 -p .comment app

echo '#[unsafe(no_mangle)] pub extern "C" fn answer() -> i32 { "42".parse().unwrap() }' >answer.rs
rustc -Clinker=clang-22 -Clink-arg=--ld-path="$INGOT" --crate-type=cdylib answer.rs
prints answer llvm-nm-22 -D --defined-only -j libanswer.so
echo 'int answer(void); int main(void) { return answer() != 42; }' >user.c
link_c user.c ./libanswer.so -o app
./app
