# shellcheck shell=bash
# A C++ module with one planted call shrinks to a few lines, and the test never sees invalid IR.
{
    cat "$TESTS/cases/lto/sources/library.cpp"
    echo 'extern "C" void planted(int); int risky(int);
        int host(int n) { try { for (int i = 0; i < n; i++) if (risky(i)) planted(i); } catch (...) { return 1; } return 0; }'
} >big.cpp
cxx -O2 -g -std=c++20 -I"$TESTS/cases/lto/sources" -emit-llvm -c big.cpp -o big.bc
files <<'END'
--- planted
#!/bin/sh
opt-22 -passes=verify -S "$1" -o "$1.txt" 2>>complaints || echo "invalid" >>complaints
grep -Eq '(call|invoke) void @planted' "$1.txt"
--- inlined
#!/bin/sh
"$INGOT" opt -passes="$INGOT_PASSES" -S "$2" | grep -q "$1"
--- program.ll
define internal i32 @six() {
  ret i32 6
}
define i32 @main() {
  %six = call i32 @six()
  %result = mul i32 %six, 7
  ret i32 %result
}
END
chmod +x planted inlined
"$INGOT" reduce --test=planted -j2 big.bc
[ ! -s complaints ]
./planted reduced.bc
"$INGOT" dis reduced.bc
[ "$(wc -l <reduced.ll)" -lt 20 ]

for jobs in 1 3; do
    "$INGOT" reduce --test=./inlined --test-arg='ret i32 42' -passes=dce,globaldce,inline,mergefunc -j$jobs program.ll \
        -o "$jobs.ll" 2>said
    has 'the passes that are left: inline$' cat said
done
cmp 1.ll 3.ll

fails "$INGOT" reduce --test=false big.bc
has 'does not find the input interesting' cat errors
fails "$INGOT" reduce --test=./absent big.bc
has 'cannot run ./absent' cat errors
