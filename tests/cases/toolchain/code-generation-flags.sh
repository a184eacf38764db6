# shellcheck shell=bash
# Each flag that clang hands to the linker has the effect that it has with lld.
files <<'END'
--- main.c
#include <math.h>
#include <stdio.h>
extern __thread int counter;
extern double values[512];
void sines(int count);
int classify(int value);
int main(int count, char **words) {
  counter += count;
  for (int i = 0; i < 20000; i++) counter += classify((i & 7) * count) == 99;
  sines(count * 500);
  printf("%d %g\n", counter, values[3]);
}
--- parts.c
#include <math.h>
#include <stdio.h>
__thread int counter = 4;
double values[512];
static int rarely[64] = {1};
__attribute__((noinline)) void sines(int count) { for (int i = 0; i < count; i++) values[i] = sin(values[i]); }
__attribute__((noinline)) int classify(int value) {
  if (value > 100) return printf("%d %d\n", value, rarely[value & 63]++) + puts("rare") + puts("indeed");
  return value * 3;
}
END
cc -O2 -fprofile-generate=raw -fuse-ld=lld main.c parts.c -lm -o train
./train
llvm-profdata-22 merge raw -o counts

sections() { llvm-readelf-22 -SW "$1"; }
symbols() { llvm-nm-22 "$1"; }
code() { llvm-objdump-22 -d "$1"; }
relocations() { llvm-readelf-22 -rW "$1"; }
map() { cat "$1.map"; }
stack_sizes() { llvm-readelf-22 --stack-sizes "$1" 2>&1; }

# effect 'COMMON FLAGS' 'FLAGS' VIEW PATTERN: the pattern shows with the flags and not without, under both linkers.
effect() {
    local common flags
    read -ra common <<<"-O2 -flto=thin $1"
    read -ra flags <<<"$2"
    cc "${common[@]}" "${flags[@]}" -c main.c parts.c -Wno-unused-command-line-argument
    cc "${common[@]}" "${flags[@]}" --ld-path=ld.lld-22 main.o parts.o -lm -o peer -Wl,-Map=peer.map
    has "$4" "$3" peer
    link_c "${common[@]}" "${flags[@]}" main.o parts.o -lm -o app -Wl,-Map=app.map
    has "$4" "$3" app
    if [[ $1 != *-shared* ]]; then prints '5 0' ./app; fi
    cc "${common[@]}" --ld-path="$INGOT" main.o parts.o -lm -o plain -Wl,-Map=plain.map
    lacks "$4" "$3" plain
}

effect -fno-math-errno -fveclib=libmvec symbols '_ZGV.*_sin'
effect '' -fstack-size-section stack_sizes ' classify$'
effect -fprofile-use=counts -fsplit-machine-functions symbols 'classify.*\.cold'
effect -fprofile-use=counts -fpartition-static-data-sections map '\.data\.unlikely'
link_c -O2 -flto=thin -fpartition-static-data-sections -Wl,-z,keep-data-section-prefix main.o parts.o -lm -o app
has '\.data\.unlikely' sections app
effect -g -fjmc symbols __CheckForDebuggerJustMyCode
effect '' -femulated-tls symbols '__emutls_v\.counter'
effect '-fPIC -shared' -mtls-dialect=gnu2 relocations TLSDESC
effect '' -fexperimental-call-graph-section sections '\.llvm\.callgraph'
effect '' -Wl,--lto-basic-block-address-map sections '\.llvm_bb_addr_map'
effect '' -Wl,--lto-basic-block-sections=all symbols '\.__part\.'
effect -g -gdwarf-aranges sections '\.debug_aranges'
effect -g -glldb llvm-dwarfdump-22 DW_AT_APPLE_optimized
effect '' -Wl,-mllvm,-frame-pointer=all,-mllvm,-align-loops=128 sections '\.text .* 128$'
effect '' -Wl,--lto-CGO0 code 'movl\s+%edi, .*\(%rsp\)'

# These change nothing that a program could show.
link_c -O2 -flto=thin -ggdb -ffunction-sections -fno-data-sections -Wa,--crel,--allow-experimental-crel \
    -fcrash-diagnostics-dir=. -Wl,--lto=thin,-plugin-opt=disable-verify main.c parts.c -lm -o app
prints '5 0' ./app

cc -O2 -flto=thin -ftime-report --ld-path="$INGOT" main.o parts.o -lm -o app 2>report
has 'Instruction Selection' cat report
