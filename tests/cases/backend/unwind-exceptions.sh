# shellcheck shell=bash
# Exceptions, cancellation and longjmp pass through the back end's frames, in each kind of output.
# shellcheck source=tests/cases/backend/both-targets.bash
source "$TESTS/cases/backend/both-targets.bash"
files <<'END'
--- throws.cpp
#include <cxxabi.h>
#include <exception>
#include <pthread.h>
#include <setjmp.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>
#define F __attribute__((noinline))
extern "C" void through_c(void (*)(int), int);
volatile long cell[16] = {1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12};
volatile double real[4] = {0.5, 1.5, 2.5, 3.5};
struct Note { int id; ~Note() { printf("~%d ", id); } };
struct Base { int code = 7; virtual ~Base() {} };
struct Other { long pad = 1; virtual ~Other() {} };
struct Derived : Other, Base {};
namespace { struct Local { int code; }; }
struct Big { long words[30]; };

F void raise(int kind) {
    switch (kind) {
    case 1: throw 1;
    case 2: throw 2.5;
    case 3: throw Derived();
    case 4: throw Local{4};
    case 5: throw "text";
    }
}
#define EACH(do) do(0) do(1) do(2) do(3) do(4) do(5) do(6) do(7) do(8) do(9) do(10) do(11)
#define READ(i) long a##i = cell[i] * kind; double d##i = real[i % 4] * kind;
#define SUM(i) + a##i * (i + 1) + d##i
F void clobber(int kind) { EACH(READ) raise(kind); real[0] = 0.5 + 0 * (0 EACH(SUM)); }
F void catches(int kind) {
    EACH(READ)
    int stage = 0;
    try {
        Note outer{1};
        stage = 1;
        try { Note inner{2}; clobber(kind & 1 ? kind : 0); stage = 2; clobber(kind); stage = 3; }
        catch (int n) { printf("int %d ", n); }
        catch (Base &base) { printf("base %d ", base.code); stage = 4; throw; }
    } catch (double x) { printf("double %g ", x); }
    catch (Local local) { printf("local %d ", local.code); }
    catch (...) { printf("any "); }
    printf("%d %g\n", stage, 0 EACH(SUM));
}
F void on_stack(Big big, long, long, long, long, long, long, long, long, int kind) { raise(kind + big.words[3]); }
F void dynamic(int kind) {
    volatile char bytes[kind * 100 + 1];
    alignas(128) volatile int aligned = kind;
    bytes[kind] = 9;
    try { on_stack(Big{{cell[0]}}, cell[0], cell[1], cell[2], cell[3], cell[4], cell[5], cell[6], cell[7], kind); }
    catch (...) { printf("dynamic %d %d\n", bytes[kind], aligned); }
}
F void early_exit(int kind) { if (kind < 3) return; Note note{3}; raise(kind); }
F void specified(int kind) throw(int, Base) { Note note{4}; raise(kind); }
F void in_cleanup(int kind) {
    struct Catcher { F ~Catcher() { try { raise(2); } catch (double) { printf("nested %d ", std::uncaught_exception()); } } } it;
    raise(kind);
}
F void replaces(int kind) { try { raise(kind); } catch (int) { Note note{5}; raise(2); } }
F void by_c(int kind) { through_c(raise, kind); }
F void retries(int kind) { for (int left = kind; ; left--) try { raise(left); break; } catch (...) { printf("%d ", left); } }
F void first_use(int kind) { static int value = (raise(kind ? 0 : 1), kind); printf("static %d ", value); }
F void never(int kind) noexcept { raise(kind); }

F void *cancelled(void *exits) {
    Note note{6};
    try { through_c([](int exits) { if (exits) pthread_exit(0); for (;;) pause(); }, exits != 0); }
    catch (abi::__forced_unwind &) { printf("forced "); throw; }
    return 0;
}
jmp_buf buffer;
F void jump(int kind) { EACH(READ) raise(0); if (0 EACH(SUM)) longjmp(buffer, kind); }
F void jumps(int kind) {
    EACH(READ)
    volatile int round = 0;
    if (setjmp(buffer) < 3) { long other = cell[3] * cell[4]; raise(0); cell[15] = other; jump(++round); return; }
    printf("jumped %d %g\n", round, 0 EACH(SUM));
}

extern "C" int start() {
    std::set_unexpected([] { printf("unexpected "); throw 9; });
    static void (*volatile all[])(int) = {catches, dynamic, early_exit, specified, in_cleanup, replaces, by_c, retries, first_use, jumps};
    for (auto &function : all)
        for (int kind = 0; kind < 6; kind++)
            try { function(kind); } catch (int n) { printf("out %d\n", n); } catch (...) { puts("out"); }
    for (long exits = 0; exits < 2; exits++) {
        pthread_t thread;
        pthread_create(&thread, 0, cancelled, (void *)exits);
        if (!exits) pthread_cancel(thread);
        pthread_join(thread, 0);
    }
    std::set_terminate([] { puts("terminated"); exit(0); });
    try { never(cell[0]); } catch (...) {}
    return 1;
}
--- cleanup.c
#include <stdio.h>
static void leave(int *n) { printf("cleanup %d ", *n); }
void through_c(void (*function)(int), int n) { __attribute__((cleanup(leave))) int kept = n; function(n); }
--- main.c
int start(void);
int main(void) { return start(); }
END

check() {
    local expected flags sources=(-std=c++14 -w -fexceptions throws.cpp cleanup.o)
    cc -c main.c
    cc -fexceptions -c cleanup.c
    cxx --ld-path="$INGOT" "${sources[@]}" main.o -o native
    expected=$(run ./native)
    [[ $expected == *forced*terminated ]]
    cc -O2 -fPIC -flto=thin -fexceptions -c cleanup.c
    for flags in -O2 '-O0 -fno-pic -no-pie' '-Os -fno-pic -static -fstack-protector-all -fno-asynchronous-unwind-tables'; do
        # shellcheck disable=SC2086
        ours cxx $flags "${sources[@]}" main.o -o app
        prints "$expected" run ./app
    done
    ours cxx -O2 -fPIC -fomit-frame-pointer -shared "${sources[@]}" -o libthrows.so
    cxx --ld-path="$INGOT" main.o ./libthrows.so -o app
    prints "$expected" run ./app
}
on_both_targets check
