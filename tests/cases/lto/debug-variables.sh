# shellcheck shell=bash
# gdb prints a variable that LTO has removed: its value if it always had one, and otherwise `<optimized out>`.
files <<'EOF'
--- values.c
enum mode { SLOW, FAST = -7 };
struct range { short low; long high; const char *name; };
int depth = -3;
unsigned long long mask = 0xFEDCBA9876543210;
__int128 wide = (__int128)1 << 100;
float ratio = 0.25f;
double scale = -1.5;
long double precise = 2.75L;
_Bool verbose = 1;
enum mode mode = FAST;
void *nothing;
const char *greeting = "hello";
struct range range = {-1, 1L << 40, "all"};
struct { const char *label; int code; } entry = {"one", 1};
char tag[3] = "ok";
int table[100] = {1, 2};
_Thread_local int own = 9;
int unused = 17;
int last_seen = 5;
int compared = 6;
const int first_twin[4] = {2, 3, 5, 7}, second_twin[4] = {2, 3, 5, 7};
--- statics.c
static int limit = 40;
static int state = 11;
void raise_limit(void) { limit += 2; }
void flip(void) { state = 12; }
volatile int sink;
__attribute__((noinline)) int bounded(int x, int grow) {
    static int step = 4;
    if (grow) step += x;
    sink = x;
    return x * step + limit + state;
}
--- weak.c
__attribute__((weak)) int depth = 100;
int from_weak(void) { return depth; }
--- main.c
extern int depth, own_value(void), last_seen, compared, table[], bounded(int, int), from_weak(void);
extern const int first_twin[], second_twin[];
extern double scale;
extern const char *greeting;
int *volatile somewhere;
static int limit = 1;
void raise_own_limit(void) { limit++; }
int main(int count, char **words) {
    last_seen = compared = count;
    int sum = bounded(count, 0) + depth * scale + table[1] + greeting[0] + first_twin[count] - second_twin[count];
    return sum + from_weak() + limit + (somewhere == &compared) != 163;
}
EOF
# shows EXPRESSION VALUE...: once the commands in $stop have run, gdb prints each expression as the value after it.
shows() {
    local commands=() expected=()
    while [ $# != 0 ]; do
        commands+=(-ex "print $1")
        expected+=("$2")
        shift 2
    done
    gdb -nx -batch "${stop[@]}" "${commands[@]}" ./app >session 2>&1 || true
    cat session
    prints "$(printf '%s\n' "${expected[@]}")" sed -n 's/^\$[0-9]* = //p' session
}

for flags in '-flto=thin -gdwarf-5' '-flto=full -gdwarf-4'; do
    read -ra flags <<<"$flags"
    link_c -O2 "${flags[@]}" weak.c values.c statics.c main.c -o app
    ./app
    llvm-dwarfdump-22 --verify --quiet app
    lacks ' (depth|scale|last_seen|limit|state|second_twin|unused)$' llvm-nm-22 app
    stop=()
    shows depth -3 '/x mask' 0xfedcba9876543210 '/x wide' 0x10000000000000000000000000 ratio 0.25 scale -1.5 \
        precise 2.75 verbose true mode FAST nothing '(void *) 0x0' tag '"ok"' own 9 unused 17 \
        range '{low = -1, high = 1099511627776, name = <optimized out>}' \
        entry '{label = <optimized out>, code = 1}' last_seen '<optimized out>' \
        first_twin '{2, 3, 5, 7}' second_twin '{2, 3, 5, 7}' greeting '<optimized out>' table '<optimized out>'
    stop=(-ex 'break bounded' -ex run)
    shows step 4 limit 40 state 11 "'main.c'::limit" 1 last_seen '<optimized out>' compared '<optimized out>'
done

# Stored bitcode keeps what is known.
link_c -O2 -g -flto weak.c values.c statics.c main.c -Wl,--store-bitcode -o stored
"$INGOT" retarget stored --cpu x86-64-v2 -o app
stop=()
shows depth -3 last_seen '<optimized out>' range '{low = -1, high = 1099511627776, name = <optimized out>}'

# Nothing of a file may be left but its variables, and describing them must not change the program.
cc -O2 -g -flto -c weak.c values.c statics.c main.c
echo '.globl unaligned; unaligned: ret; .section .note.GNU-stack' | cc -x assembler -c - -o unaligned.o
llvm-objcopy-22 --set-section-alignment .text=1 unaligned.o
link_c weak.o values.o statics.o main.o unaligned.o -o app
link_c weak.o values.o statics.o main.o unaligned.o -Wl,-S -o bare
for program in app bare; do llvm-objcopy-22 -O binary -j .text -j .rodata -j .data $program $program.image; done
cmp app.image bare.image

files <<'EOF'
--- settings.h
namespace net { extern int port; inline int retries = 2; }
struct Pool { static int size, hits; static double load; int id; };
--- settings.cpp
#include "settings.h"
int net::port = 8080;
int Pool::size = 16, Pool::hits = 1;
double Pool::load = 0.5;
int retries() { return net::retries; }
--- main.cpp
#include "settings.h"
int retries();
int main(int count, char **) {
    Pool::hits = count;
    return net::port + Pool::size * Pool::load + net::retries + retries() != 8092;
}
--- main.rs
#![no_main]
#[unsafe(no_mangle)] pub static mut WORKERS: u32 = 12;
#[unsafe(no_mangle)] pub static mut BOUNDS: (i16, i16) = (-4, 4);
#[unsafe(no_mangle)] pub extern "C" fn workers() -> u32 { unsafe { WORKERS + BOUNDS.1 as u32 } }
--- caller.c
int workers(void);
int main(void) { return workers() != 16; }
EOF
link_cxx -O2 -g -flto=thin main.cpp settings.cpp -o app
./app
llvm-dwarfdump-22 --verify --quiet app
stop=(-ex 'break main' -ex run)
shows net::port 8080 net::retries 2 Pool::size 16 Pool::load 0.5 Pool::hits '<optimized out>'

rustc --edition 2024 -O -g -Clinker-plugin-lto --crate-type lib --crate-name pool --emit obj=pool.o main.rs
link_c -O2 -g -flto=thin caller.c pool.o -o app
./app
stop=(-ex 'set language rust')
shows pool::WORKERS 12 pool::BOUNDS '(-4, 4)'
