# shellcheck shell=bash
# Inputs built for size give a smaller program than full LTO does, without a linker flag, and it still unwinds.
cat >main.cpp <<'END'
#include <stdio.h>
volatile unsigned sink;
template <unsigned N> __attribute__((noinline)) unsigned mix(unsigned x) {
  for (int i = 0; i < 9; i++) {
    sink = x * (N + 3) ^ x >> 7, sink = sink + (x << 3), sink = sink * x - 5, sink = sink ^ x / 3;
    if (x == 1000) throw N;
    x += printf("%s", sink == 77 ? "?" : "") + sink % 11;
  }
  return x;
}
template <unsigned N> unsigned all(unsigned x) {
  if constexpr (N == 0) return x; else return all<N - 1>(mix<N>(x) & 511);
}
int main(int count, char **) {
  try { mix<7>(all<20>(count) * 0 + 999 + count); } catch (unsigned which) { printf("%u\n", which); }
}
END
loaded() { llvm-size-22 "$1" | awk 'NR == 2 { print $1 + $2 }'; }
cxx -std=c++17 -Oz -flto=full -fuse-ld=lld -Wl,--gc-sections,--icf=safe main.cpp -o peer
link_cxx -std=c++17 -Oz -flto=thin -Wl,--gc-sections,--lto-print-changes main.cpp -o app >changes
prints 7 ./app
changed 'merged unsigned int mix<9u>.* into .*'
[ $((10 * $(loaded app))) -lt $((8 * $(loaded peer))) ]

echo 'fn main() { println!("hello"); assert!(std::panic::catch_unwind(|| panic!()).is_err()); }' >hello.rs
rustc -Copt-level=z -Clto=fat hello.rs -o peer
rustc -Copt-level=z -Clinker-plugin-lto -Clinker=clang-22 -Clink-arg=--ld-path="$INGOT" \
    -Clink-arg=-Wl,--lto-print-changes -Wlinker-messages hello.rs -o app 2>changes
has 'optimized std::.* for size' cat changes
prints hello ./app
[ "$(loaded app)" -lt "$(loaded peer)" ]
