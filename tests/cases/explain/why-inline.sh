# shellcheck shell=bash
# --why-inline explains each call, changes nothing, and speaks even when the link is cached.
files <<'END'
--- main.c
int small(int), refused(int), large(int), rand(void);
int main(int n, char **v) {
    int a = small(n);
    int b = refused(a) + large(a);
    return large(b) + rand();
}
--- lib.c
volatile int sink;
int small(int x) { return x + 1; }
__attribute__((noinline)) int refused(int x) { return sink = x; }
#define FOUR sink = x * sink; sink = x + sink; sink = x ^ sink; sink = x - sink;
int large(int x) { FOUR FOUR FOUR return x; }
END
cc -O2 -g -flto -c main.c lib.c
link_c main.o lib.o -o plain
for _ in 1 2; do
    link_c main.o lib.o -Wl,--why-inline='*' -o app >changes
    changed 'small inlined into main at line 3 \(cost 1, threshold [0-9]+\): it is small enough'
    changed 'refused not inlined into main at line 4: it is noinline'
    changed 'rand not inlined into main at line 5: its code is not in the bitcode'
    prints 2 grep -Ec '^large not inlined into main at line [45] \(cost [0-9]{2}, threshold [0-9]\)' changes
    cmp app plain
done
lacks refused link_c main.o lib.o -Wl,--why-inline=small
link_c main.o lib.o -Wl,--why-inline=absent 2>warnings
has 'no direct call of absent' cat warnings
