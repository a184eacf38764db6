# shellcheck shell=bash
# Code reaches far and early symbols the way it was compiled to.
# shellcheck source=tests/cases/facts/common.bash
source "$TESTS/cases/facts/common.bash"

FAR=-Wl,--defsym=device=0x7000000000
program inlined '0x7000000000 0x7000000004 0x7000000000' -no-pie $FAR <<'END'
--- large.c -fno-pic -mcmodel=large
extern char device[];
char *beyond(char *);
char *where(void) { return device; }
char *further(void) { return beyond(device); }
char *const pointer = device;
--- main.c -fno-pic
int printf(const char *, ...);
char *where(void), *further(void);
extern char *const pointer;
__attribute__((noinline)) char *beyond(char *base) { return base + 4; }
int main(void) { printf("%p %p %p", where(), further(), pointer); }
END

program through-a-pointer 0x7000000000 -no-pie $FAR <<'END'
--- pointer.c -fno-pic
extern char device[];
char *const pointer = device;
--- main.c -fno-pic
int printf(const char *, ...);
extern char *const pointer;
int main(void) { printf("%p", pointer); }
END

program through-the-got '0x7000000000 0x7000000000' -no-pie $FAR <<'END'
--- large.c -fno-pic -mcmodel=large
extern char device[];
char *where(void) { return device; }
--- main.c -fPIC
int printf(const char *, ...);
extern char device[], *where(void);
int main(void) { printf("%p %p", where(), device); }
END

# Position-independent code does not become absolute by moving into another file's function.
files <<'END'
--- show.c
int puts(const char *);
const char *name(void);
int main(void) { return puts(name()) < 0; }
--- name.c
__attribute__((visibility("hidden"))) const char *name(void) { return "hello"; }
END
cc -O2 -flto -fno-pic -c show.c
cc -O2 -flto -fPIC -c name.c
"$TESTS/checked-link" -r show.o name.o -o both.o
link_c -pie both.o -o app
prints hello ./app

# `-r` leaves each file its own relocation model, with Ingot and in the plugin.
echo 'extern int cell; int table[9]; int fetch(long i) { return cell + table[i]; }' >fetch.c
for model in -fno-pic -fPIC; do
    cc -O2 $model -c fetch.c -o native.o
    cc -O2 $model -flto -c fetch.c
    kinds() { llvm-readelf-22 -r "$1" | awk '/cell|table/ { print $3, $5 }' | sort; }
    "$TESTS/checked-link" -r fetch.o -o ours.o
    prints "$(kinds native.o)" kinds ours.o
    XDG_DATA_HOME=$PWD/.data INGOT_CC=clang-22 "$INGOT" cc -fuse-ld=bfd -r -nostdlib fetch.o -o hosted.o
    prints "$(kinds native.o)" kinds hosted.o
done

# Start-up code runs before a GOT would be in RAM.
files <<'END'
--- reset.c
extern char image_start, image_end;
__attribute__((weak)) char stack_top;
long reset(void) { for (char *p = &image_start; p != &image_end; p++) *(volatile char *)p = 0; return (long)&stack_top; }
--- image.ld
ENTRY(reset)
SECTIONS { .text 0x10000 : { *(.text*) } .bss : { image_start = .; *(.bss*) image_end = .; } stack_top = . + 64; }
END
for target in aarch64-none-elf x86_64-none-elf; do
    cc --target=$target -Oz -fno-pic -flto -c reset.c
    "$TESTS/checked-link" -T image.ld reset.o --emit-relocs -o image
    has image_start llvm-readelf-22 -r image
    lacks GOT llvm-readelf-22 -r image
done
