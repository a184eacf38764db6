# shellcheck shell=bash
# The back end's symbols and sections are those that libLLVM gives, and work in each kind of output.
# shellcheck source=tests/cases/backend/both-targets.bash
source "$TESTS/cases/backend/both-targets.bash"
files <<'END'
--- kinds.c
#include <stdio.h>
#define A(...) __attribute__((__VA_ARGS__))
int common, zeroed = 0, data = 1, *const relocated = &data;
const int constant = 2;
A(aligned(256)) char far_aligned[3] = {1};
A(weak) int weak_data = 3;
A(visibility("protected")) int protected_data = 4;
A(visibility("hidden")) int hidden_data = 5;
extern int missing(void) A(weak), missing_data A(weak), hidden_missing(void) A(weak, visibility("hidden"));
__thread int general = 6, thread_zero;
A(aligned(128)) __thread char thread_aligned[200] = {1};
A(tls_model("local-dynamic")) static __thread int local_dynamic = 7;
A(tls_model("initial-exec")) __thread int initial_exec = 8;
extern __thread int from_main, thread_alias A(alias("general"));
A(noinline) int replaceable(void) { return 10; }
A(noinline, visibility("protected")) int protected_code(void) { return 11; }
A(weak) int weak_code(void) { return 12; }
int alias_code(void) A(alias("protected_code")), weak_alias(void) A(weak, alias("protected_code"));
extern int alias_data A(alias("data"));
int renamed(void) asm("odd.name$1");
int renamed(void) { return 13; }
A(aligned(512)) int aligned_code(void) { return 14; }
A(section("own_code")) int placed(void) { return 15; }
A(section("table"), used) static const int first = 16, second = 17;
A(section("pointers"), used) static int *const pointer = &data;
A(section("kept"), retain, used) static int retained = 18;
A(section("kept_code"), retain, used) static int retained_code(void) { return 19; }
A(section(".bss.own")) int own_zero;
A(section(".data.own")) int own_data;
A(section(".note.own"), used, aligned(4)) static const int note[4] = {4, 0, 1, 'x'};
extern const int __start_table[], __stop_table[];
static int order;
A(constructor(200)) static void later(void) { order = order * 10 + data + 1; }
A(constructor(101)) static void earlier(void) { order = order * 10 + data; }
A(constructor) static void last(void) { order = order * 10 + data + 2; }
A(destructor) static void ending(void) { printf("end %d\n", order); }
void empty(void) { __builtin_unreachable(); }
void also_empty(void) { __builtin_unreachable(); }
void *address_of_replaceable(void) { return replaceable; }
void *show(void *unused) {
    int sum = 0;
    for (const int *at = __start_table; at < __stop_table; at++) sum += *at;
    printf("%d %d %d %d %d %d %d\n", common++, *relocated, weak_data, protected_data++, hidden_data++, ++alias_data, sum);
    printf("%d %d %d %d %d %d\n", general++, thread_zero++, local_dynamic++, initial_exec++, from_main++, thread_aligned[0]++);
    printf("%d %d %d %d %d %d\n", replaceable(), alias_code(), weak_alias(), weak_code(), renamed(), placed());
    printf("%d %d %d %d\n", missing ? missing() : 0, &missing_data != 0, hidden_missing != 0, thread_alias);
    void *volatile addresses[] = {far_aligned, thread_aligned, aligned_code};
    printf("%ld %ld %ld\n", (long)addresses[0] % 256, (long)addresses[1] % 128, (long)addresses[2] % 512);
    return 0;
}
--- shared.h
extern "C" int puts(const char *);
inline int &counter() { static int count = puts("once"); return count; }
inline int initialized = puts("inline variable");
inline thread_local int per_thread = puts("thread");
template <class T> struct Shape { virtual int sides() { return ++counter() + per_thread + initialized; } static int made; };
template <class T> int Shape<T>::made = puts("member");
--- comdats.cpp
#include "shared.h"
extern "C" int from_library() { return (new Shape<int>)->sides() + Shape<int>::made++; }
--- main.cpp
#include "shared.h"
#include <pthread.h>
#include <stdio.h>
extern "C" {
__thread int from_main = 9;
extern __thread int general;
extern int data, common;
int weak_data = 30, from_library(), replaceable();
int weak_code() { return 31; }
void *show(void *), *address_of_replaceable();
}
int main() {
    general += data++ + common++;
    show(0);
    pthread_t thread;
    pthread_create(&thread, 0, show, 0);
    pthread_join(thread, 0);
    int own = (new Shape<int>)->sides() + Shape<int>::made++;
    printf("%d %d %d\n", own, from_library(), address_of_replaceable() == replaceable);
}
--- preload.c
int replaceable(void) { return 77; }
END

# describe FILE: its global symbols with the sizes of data, and its sections' types and flags.
describe() {
    llvm-readelf-22 -W --dyn-syms "$1" | awk '$5 ~ /GLOBAL|WEAK/ { print $8, $4, $5, $6, $7 == "UND", $4 == "FUNC" ? "" : $3 }' | sort
    llvm-readelf-22 -WS "$1" | sed -n 's/^ *\[ *[0-9]*\] //p' | awk '$1 !~ /^\.(rela|got)/ { print $1, $2, $7 }' | sort
}

check() {
    local expected flags backend
    cc -O2 -w -fPIC -fcommon -c kinds.c -o native.o
    cxx -O2 -fPIC -c comdats.cpp main.cpp
    cxx --ld-path="$INGOT" native.o comdats.o main.o -o native
    expected=$(run ./native)

    for flags in '-O2 -fPIE -pie' '-O0 -fno-pic -no-pie' '-O2 -fno-pic -static' '-Os -fPIC -fno-plt -static-pie'; do
        # shellcheck disable=SC2086
        cc $flags -w -flto=thin -fcommon -c kinds.c
        # shellcheck disable=SC2086
        ours cxx $flags kinds.o comdats.cpp main.cpp -Wl,--gc-sections -o app
        prints "$expected" run ./app
        has ' kept .* kept_code | kept_code .* kept ' echo "$(llvm-readelf-22 -WS app | xargs)"
    done

    cc -O2 -w -fPIC -flto=thin -fcommon -fsemantic-interposition -c kinds.c
    cxx -O2 -fPIC -flto=thin -c comdats.cpp
    link_by llvm cxx -shared kinds.o comdats.o -o libllvm.so
    ours cxx -shared kinds.o comdats.o -o libingot.so
    for backend in llvm ingot; do describe lib$backend.so >$backend.txt; done
    diff llvm.txt ingot.txt
    for flags in '-fPIE -pie' '-fno-pic -no-pie'; do
        # shellcheck disable=SC2086
        ours cxx -O2 $flags main.cpp ./libingot.so -o app
        # The copy of `data` in a program parts it from its alias, so libLLVM's library is the measure.
        run ./app >actual
        # shellcheck disable=SC2086
        cxx -O2 --ld-path="$INGOT" $flags main.cpp ./libllvm.so -o theirs
        prints "$(cat actual)" run ./theirs
    done
    cc --ld-path="$INGOT" -fPIC -shared preload.c -o libpreload.so
    ours cxx -O2 main.cpp -Wl,--no-as-needed ./libpreload.so ./libingot.so -o app
    has '^77 11 ' run ./app

    ours cxx -r -nostdlib kinds.o comdats.o -o joined.o
    for linker in lld bfd; do
        cxx -fuse-ld=$linker joined.o main.o -o app
        prints "$expected" run ./app
    done
}
on_both_targets check
