# shellcheck shell=bash
# A program stays right under each pass alone and under all in shuffled orders, and `opt` says what it does.
for name in main library; do
    cxx -O1 -Xclang -disable-llvm-passes -g -std=c++20 -emit-llvm -c "$TESTS/cases/lto/sources/$name.cpp" -o "$name.bc"
done
"$INGOT" merge main.bc library.bc -o whole.bc
cxx main.bc library.bc -o native
./native >expected
"$INGOT" opt --list-passes | cut -d' ' -f1 >names
for name in verify mem2reg constprop instsimplify simplifycfg inline ipsccp globaldce mergefunc; do grep -qx "$name" names; done
for seed in 1 2 3; do
    order=$(grep -vx lto names | shuf --random-source=<(yes "$seed") | paste -sd,)
    "$INGOT" opt -passes="$order,$order" -verify-each -internalize-public-api-list=main whole.bc -o changed.bc
    cxx changed.bc -o app
    ./app | cmp - expected
done
while read -r name; do
    "$INGOT" opt -passes="$name" whole.bc | opt-22 -passes=verify -disable-output 2>complaints
    [ ! -s complaints ]
done <names

inline=$TESTS/cases/toolbox/sources/calls.ll
"$INGOT" opt -passes=inline,globaldce --print-after=inline --stats --why-inline='*' -disable-output "$inline" 2>said
prints 1 grep -c 'IR Dump After' said
has 'define i32 @caller' cat said
lacks 'call .*@small' cat said
has '1 +calls inlined' cat said
has 'replaceable not inlined into caller: another definition may replace it' cat said
fails "$INGOT" opt -passes=licm "$inline"
has 'unknown pass licm' cat errors

cp main.bc main.o && cp library.bc library.o
link_cxx -Wl,--lto-passes=globaldce,--lto-print-changes main.o library.o -o app >changes
unchanged 'inlined .*'
./app | cmp - expected
