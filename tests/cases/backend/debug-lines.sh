# shellcheck shell=bash
# gdb breaks and steps as in libLLVM's code, finds inlined frames from line tables alone, and crosses between back ends.
# shellcheck source=tests/cases/backend/debugger.bash
source "$TESTS/cases/backend/debugger.bash"
files <<'END'
--- point.h
struct point { int x, y; };
void stop(void);
int measure(struct point *), relay(struct point *, int);
--- main.c
#include "point.h"
static int classify(int n, struct point by_value) {
    char buffer[16] = {0};
    switch (n) {
    case 0:
        buffer[n] = 1;
        break;
    case 1:
        return by_value.y;
    default:
        goto done;
    }
    n += buffer[0];
done:
    return n;
}
int main(void) {
    struct point point = {3, 4};
    int sum = 0;
    for (int at = 0; at < 3; at++) {
        if (at == 1 && sum)
            sum++;
        else
            sum--;
        sum += classify(at, point);
    }
    while (1) {
        if (sum++ > 5)
            break;
        continue;
    }
    return relay(&point, sum) == 0;
}
--- relay.c
#include "point.h"
__attribute__((noinline)) int relay(struct point *point, int more) {
    return measure(point) + more + point->x;
}
--- measure.c
#include "point.h"
static inline int innermost(int n) {
    stop();
    return n;
}
static inline int middle(struct point *point) {
    return innermost(point->x) * point->y;
}
__attribute__((noinline)) int measure(struct point *point) {
    return middle(point) + 1;
}
--- steps
break main
continue
while !$_caller_is("innermost", 0)
step
end
END

# steps PROGRAM: the lines that gdb stops at, and the arguments that it shows on entering a function.
steps() { debug "./$1" -x steps | grep -E '^[0-9]+\s|^classify' | sed -E 's/0x[0-9a-f]+//g'; }
frames() { debug ./app -ex 'break stop' -ex continue "$@" | sed -E 's/0x[0-9a-f]+ in //' | xargs -d '\n'; }

check() {
    local chain='innermost .*measure.c:3 .*middle .*measure.c:7 .*measure .*measure.c:10 .*relay .*relay.c:3 .*main .*main.c:32'
    cc -c "$TESTS/cases/backend/sources/stops.c"
    link_by llvm cc -g -fstack-protector-strong main.c relay.c measure.c stops.o -o theirs
    ours cc -g -fstack-protector-strong main.c relay.c measure.c stops.o -o app
    steps theirs >expected
    has 'classify \(n=2' cat expected
    steps app | diff expected -

    for flags in -gline-tables-only '-gdwarf-4 -fno-asynchronous-unwind-tables -fno-unwind-tables -fomit-frame-pointer'; do
        # shellcheck disable=SC2086
        ours cc -O2 $flags main.c relay.c measure.c stops.o -o app
        llvm-dwarfdump-22 --verify --quiet app
        has "$chain" frames -ex backtrace
    done

    cc -O2 -g -flto=thin "$FOR_LIBLLVM" -c relay.c
    partly_ours cc -O2 -g main.c relay.o measure.c stops.o -o app
    has 'instructions for libLLVM' cat report
    llvm-dwarfdump-22 --verify --quiet app
    has "$chain"' .*= \{x = 3, y = 4\} .*= \{x = 3, y = 4\}' \
        frames -ex backtrace -ex 'frame 4' -ex 'print *point' -ex up -ex 'print point'
}
on_both_targets check
