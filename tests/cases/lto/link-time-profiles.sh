# shellcheck shell=bash
# Instrumented, context-sensitive and sampled profiles all have their effect across files.
files <<'END'
--- ops.c
#include <stdio.h>
static unsigned hot(unsigned x) { return x * 1234567 + 1; }
static unsigned rare(unsigned x) { return x ^ 5; }
unsigned (*volatile table[])(unsigned) = {rare, hot};
unsigned pick(unsigned x, int loud) {
  if (loud)
    x += puts("");
  return x >> 1;
}
--- main.c
extern unsigned (*volatile table[])(unsigned);
unsigned pick(unsigned, int);
volatile int no, yes = 1;
__attribute__((noinline)) unsigned quiet(unsigned (*op)(unsigned), unsigned n) {
  unsigned x = 0;
  while (n--) {
    x = op(x);
    x = pick(x, no);
  }
  return x;
}
__attribute__((noinline)) unsigned loud(unsigned n) {
  unsigned x = 0;
  while (n--)
    x = pick(x, yes);
  return x;
}
int main(int count, char **words) { return quiet(table[count & 1], 20000 * count) + loud(20000 * count) == 7; }
END
build() { link_c -O2 -flto=thin main.c ops.c -Wl,--lto-print-changes "$@" -o app >changes; }
# weights FLAG PASS: the branch weights after one of LLVM's passes.
weights() {
    cc -O2 -flto=thin "$1" --ld-path="$INGOT" main.c ops.c -o app -Wl,--no-lto-cache,-mllvm,-print-after="$2" 2>&1 |
        grep -o '"branch_weights".*}'
}

cc -O2 -fprofile-generate=first -fuse-ld=lld main.c ops.c -o train
./train >/dev/null
llvm-profdata-22 merge first -o first.profdata
build -fprofile-use=first.profdata
./app >/dev/null
changed 'promoted an indirect call in quiet to hot'
changed 'inlined hot into quiet'
unchanged 'promoted .* to rare'
# The linker follows the counts of calls.
has '\.llvm\.call-graph-profile' llvm-readelf-22 -SW "$(build -fprofile-use=first.profdata -Wl,--save-temps && echo app.lto.0.o)"

# Only counts from after inlining tell the two copies of `pick` apart.
build -fprofile-use=first.profdata -fcs-profile-generate=second
./app >/dev/null
llvm-profdata-22 merge second first.profdata -o both.profdata
has 'Block counts: \[.*20000' llvm-profdata-22 show --showcs --counts --function=quiet both.profdata
has 'i32 20000, i32 20000' weights -fprofile-use=first.profdata cg-profile
lacks 'i32 20000, i32 20000' weights -fprofile-use=both.profdata cg-profile
has 'i32 0, i32 20000' weights -fprofile-use=both.profdata cg-profile
build -fprofile-use=both.profdata
./app >/dev/null

cc -O2 -flto=thin -fprofile-use=both.profdata -c main.c ops.c
head -c 300 both.profdata >cut.profdata
fails cc -flto=thin -fprofile-use=cut.profdata --ld-path="$INGOT" main.o ops.o -o app
has 'cannot use the profile cut.profdata: it is damaged' cat errors

# The lines of a sampled profile count from each function's first.
cat >samples <<'END'
quiet:60000:1
 2: 20000
 3: 20000 hot:20000
 4: pick:40000
  1: 20000
  2: 0
  3: 20000
 6: 1
hot:20000:20000
 0: 20000
main:2:1
 0: 1 quiet:1
END
build -fprofile-sample-use=samples
./app >/dev/null
changed 'promoted an indirect call in quiet to hot'
# No compiler has seen this copy of `pick`.
has 'i32 20001, i32 1' weights -fprofile-sample-use=samples sample-profile
rm samples
fails cc -flto=thin --ld-path="$INGOT" main.o ops.o -Wl,--lto-sample-profile=samples -o app
has samples cat errors
