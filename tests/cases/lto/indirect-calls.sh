# shellcheck shell=bash
# A busy indirect call with one likely target gets that target inlined, and still reaches any other.
files <<'END'
--- shape.h
struct Shape { virtual unsigned area(unsigned scale) const = 0; };
Shape *square();
extern "C" Shape *circle();
--- square.cpp
#include "shape.h"
struct Square : Shape { unsigned area(unsigned scale) const override { if (scale == 77777) throw 1; return scale * scale; } };
Shape *square() { return new Square; }
--- circle.cpp
#include "shape.h"
struct Circle : Shape { unsigned area(unsigned scale) const override { return 3 * scale; } };
Shape *circle() { return new Circle; }
--- main.cpp
#include <dlfcn.h>
#include <stdio.h>
#include "shape.h"
__attribute__((noinline)) unsigned total(Shape *shape, unsigned count) {
  unsigned sum = 0;
  try { for (unsigned i = 0; i < count; i++) sum += shape->area(i); } catch (int) { return 1; }
  return sum;
}
int main(int words, char **) {
  Shape *other = ((Shape *(*)())dlsym(dlopen("./circle.so", RTLD_NOW), "circle"))();
  printf("%u %u %u\n", total(square(), 4 * words), total(other, 4 * words), total(square(), 99999));
}
--- lib.rs
pub trait Step { fn step(&self, value: u64) -> u64; }
struct Twice(u64);
impl Step for Twice { fn step(&self, value: u64) -> u64 { value.wrapping_mul(2) ^ self.0 } }
#[inline(never)] pub fn make(seed: u64) -> Box<dyn Step> { Box::new(Twice(seed)) }
--- main.rs
#[inline(never)] fn run(step: &dyn lib::Step, count: u64) -> u64 { (0..count).fold(1, |value, _| step.step(value)) }
fn main() {
    let count = std::env::args().count() as u64;
    println!("{}", run(std::hint::black_box(&*lib::make(count - 1)), 10 * count));
}
END
cxx -O2 -shared -fPIC circle.cpp -o circle.so
optimized '14 18 1' main.cpp square.cpp
changed 'promoted an indirect call in total.* to Square::area.*'
changed 'inlined Square::area.* into total.*'

rustc -O -Clinker-plugin-lto --crate-type=rlib lib.rs
rustc -O -Clinker-plugin-lto -Clinker=clang-22 -Clink-arg=--ld-path="$INGOT" -Clink-arg=-Wl,--no-rlib-lto \
    -Clink-arg=-Wl,--lto-print-changes -Wlinker-messages --extern lib=liblib.rlib main.rs 2>changes
prints 1024 ./main
has 'promoted an indirect call in main::run.* to .*Twice.*step' cat changes
