# shellcheck shell=bash
# -Rpass, -fsave-optimization-record and -save-stats give Ingot's decisions and LLVM's, in LLVM's formats.
files <<'END'
--- it's.c
int twice(int), opaque(int);
void scale(float *, int);
float values[999];
int main(int count, char **words) {
  scale(values, count * 900);
  return twice(count) + opaque(count) - 3;
}
--- parts.c
int twice(int x) { return 2 * x; }
__attribute__((noinline)) int opaque(int x) { return x * x; }
__attribute__((noinline)) void scale(float *values, int count) {
  for (int i = 0; i < count; i++) values[i] *= 3;
}
END
cc -O2 -g -flto=thin -c "it's.c" -o main.o
cc -O2 -g -flto=thin -c parts.c
link() { cc -O2 -flto=thin --ld-path="$INGOT" main.o parts.o "$@"; }
code() { llvm-objdump-22 -d "$1" | tail -n +3; }
link -Wl,--lto-backend=llvm -o plain
# LLVM's reader of remarks does not undo the quoting that its writer does.
cp "it's.c" "it''s.c"

for _ in cold warm; do
    link '-Rpass=inl|vectorize' -Rpass-missed=inline -o app 2>remarks
    has "^remark: it's.c:6:10: 'twice' inlined into 'main' with \(cost=" cat remarks
    has "^remark: it's.c:6:25: 'opaque' not inlined into 'main': it is noinline" cat remarks
    has '^remark: parts.c:4:3: vectorized loop' cat remarks
    lacks 'propagated|instructions in function' cat remarks
    cmp <(code app) <(code plain)

    link -fsave-optimization-record -o app
    ./app
    llvm-remarkutil-22 count --parser=yaml --group-by=total --rremark-name='^(Inlined|Vectorized)$' app-opt.ld.yaml >counts
    has '^Total,2$' cat counts
    has '^Pass: +asm-printer' cat app-opt.ld.yaml
    llvm-opt-report-22 app-opt.ld.yaml >report
    has 'I \| {10}\^' cat report
    has 'V[0-9,]+ +\|   for' cat report

    link -fsave-optimization-record=bitstream -foptimization-record-passes=inline -o app
    llvm-remarkutil-22 bitstream2yaml app-opt.ld.bitstream | grep '^Pass:' | sort -u >passes
    prints 'Pass:            inline' cat passes

    link -save-stats -o app
    python3 -c 'import json; assert json.load(open("main.stats"))["ingot.calls inlined"] == 1'
    rm app-opt.ld.* main.stats
done

fails link '-Rpass=inline' -Wl,--opt-remarks-format=xml -o app
has 'yaml and bitstream' cat errors

cc -O2 -fprofile-generate=raw -fuse-ld=lld "it's.c" parts.c -o train
./train
llvm-profdata-22 merge raw -o counts
cc -O2 -flto=thin -fprofile-use=counts -c parts.c
link -fprofile-use=counts -Rpass=. -fdiagnostics-show-hotness -fdiagnostics-hotness-threshold=100 -o app 2>remarks
has 'vectorized loop.*\(hotness: [0-9]{3}\)' cat remarks
lacks inlined cat remarks
