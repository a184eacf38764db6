# shellcheck shell=bash
# Callers and callees lie together, by an object's profile or by a list, in the order that lld's hfsort gives.
for name in a b c d e f; do
    printf '.section .text.%s,"ax"\n.globl %s\n%s: ret\n' $name $name $name
done >code.s
printf '%s\n' 'e b 100' 'b d 90' 'a f 10' 'c d 5' >calls
{ cat code.s && sed -E 's/(.) (.) (.*)/.cg_profile \1, \2, \3/' calls; } >profiled.s
cc -c code.s profiled.s
order() { "$@" -e a -o app && llvm-nm-22 -n -j app | xargs; }

expected=$(order ld.lld-22 --call-graph-profile-sort=hfsort profiled.o)
[ "$expected" != 'a b c d e f' ]
prints "$expected" order "$INGOT" profiled.o
prints "$expected" order "$INGOT" profiled.o --call-graph-profile-sort=cdsort
prints "$expected" order "$INGOT" code.o --call-graph-ordering-file calls
prints 'a b c d e f' order "$INGOT" profiled.o --no-call-graph-profile-sort
prints 'a b c d e f' order "$INGOT" profiled.o --call-graph-profile-sort=none

# GNU's tools rewrite the profile's relocations in another format.
objcopy profiled.o copied.o
prints "$expected" order "$INGOT" copied.o

echo c >first
has '^c e b d' order "$INGOT" profiled.o --symbol-ordering-file=first

{ printf '\xef\xbb\xbf# comment\r\n' && sed 's/ /\t/; s/$/\r/' calls && echo 'a absent 1'; } >saved
prints "$expected" order "$INGOT" code.o --call-graph-ordering-file=saved 2>warnings
has 'cannot order absent' cat warnings
echo 'a b' >short
fails "$INGOT" code.o --call-graph-ordering-file=short -o app
has 'short: cannot read the line: a b' cat errors
