# shellcheck shell=bash
# Dead stripping, literal merging, section bounds, ordering, and the relocations that only assembly produces.
# shellcheck source=tests/macho/helpers.sh
source "$TESTS/macho/helpers.sh"
files <<'END'
--- main.c
#include <stdio.h>
extern int start[] __asm__("section$start$__DATA$__items"), end[] __asm__("section$end$__DATA$__items");
extern char note[] __asm__("section$start$__TEXT$__note"), text[] __asm__("segment$start$__TEXT"), _mh_execute_header[];
extern int distance, second_entry, tail;
extern long tagged;
const char *greeting(void);
void missing(void);
__attribute__((used, section("__DATA,__items"))) static int one = 1;
void never_called(void) { missing(), puts("unheard"); }
__attribute__((constructor(300))) static void late(void) { printf("b"); }
__attribute__((constructor(200))) static void early(void) { printf("a"); }
int main(void) {
  int sum = 0;
  for (int *item = start; item < end; item++) sum += *item;
  const char *volatile mine = "hello";
  printf(" %d %.3s %d %d", sum, note, text == _mh_execute_header, mine == greeting());
  printf(" %d %d %d\n", *(int *)((char *)&distance + distance), (&second_entry)[-1], tagged - (long)&tail == 1L << 62);
}
--- other.c
__attribute__((used, section("__DATA,__items"))) static int two = 2;
const char *greeting(void) { return "hello"; }
--- data.s
.subsections_via_symbols
.data
.p2align 3
.globl _distance, _second_entry, _tagged, _tail
_tagged: .quad _tail + 0x4000000000000000
_distance: .long _target - _distance + 4
_unreached: .long 0
_first_entry: .long 88
.alt_entry _second_entry
_second_entry: .long 0
_target: .long 0, 77
_tail: .long 0
.section __DATA,__support,regular,live_support
_supports_target: .long _target - .
_supports_unreached: .long _unreached - .
--- order
x86_64:_main
other.o:_greeting
END
printf abc >note
for each in arm64:13 x86_64:11; do
    target "$each"
    mac_cc -c other.c data.s
    for form in -flto -fno-lto; do
        mac_cc -O2 $form -c main.c
        mac_link main.o other.o data.o -Wl,-dead_strip,-sectcreate,__TEXT,__note,note,-order_file,order,-map,map -o app
        prints "ab 3 abc 1 1 77 88 1" mac_run app
    done
    has _supports_target llvm-nm-22 app
    lacks 'unreached|never_called' llvm-nm-22 app
    lacks unheard llvm-strings-22 app
    sound app
    first=$(if [ "$cpu" = arm64 ]; then echo _greeting; else echo _main; fi)
    has "$first\$" grep -A2 '^# Symbols' map
    fails mac_link main.o other.o data.o
    has 'undefined symbol: _missing' cat errors
done
mac_link main.o other.o data.o -Wl,-dead_strip,-x,-bind_at_load,-no_pie,-stack_size,0x100000,-adhoc_codesign -o app
lacks '_early|dyld_stub_binder' llvm-nm-22 app
has 'stacksize 1048576' dump --private-headers app
sound app
