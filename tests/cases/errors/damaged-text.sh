# shellcheck shell=bash
# No change to a response file, a list of symbols, a script or IR text makes the linker crash.
files <<'END'
--- main.cpp
namespace space { int get(int n) { return n + 1; } }
extern "C" int start(int n) { return space::get(n); }
--- response
-shared "main.o" -z max-page-size=0x1000 --defsym 'alias=start+4' -soname=a\ b --build-id=0x1234 --image-base=0
--- versions
V1 { global: start; extern "C++" { "space::get(int)"; space::[a-g]*; }; local: *; }; # a comment
V2 { st?rt; } V1;
--- dynamic
{ start; extern "C++" { space::*; }; };
--- script
ENTRY(start)
MEMORY { rom (rx) : ORIGIN = 0x1000, LENGTH = 64K  ram (rw) : ORIGIN = 0x20000, LENGTH = 4K }
SECTIONS {
  .text : ALIGN(16) { KEEP(*(SORT(.text*))) LONG(7) . += 8; } >rom =0x90
  .data : { begin = .; *(.data*) . = ALIGN(4); } >ram AT>rom
  PROVIDE(size = SIZEOF(.text) / 2 << 1);
  ASSERT(begin >= 0x20000, "low")
}
END
cxx -fPIC -c main.cpp
cxx -O1 -g -fPIC -S -emit-llvm main.cpp
survives_damage response damaged @damaged -o out
survives_damage versions damaged -shared main.o --version-script=damaged -o out
survives_damage dynamic damaged -shared main.o --dynamic-list=damaged -o out
survives_damage script damaged main.o -T damaged -o out
survives_damage main.ll damaged.ll -shared damaged.ll -o out
