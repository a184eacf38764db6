# shellcheck shell=bash
# A truncated or corrupted object, dylib, universal file or stub gives an output or an error, never a crash.
# shellcheck source=tests/macho/helpers.sh
source "$TESTS/macho/helpers.sh"
cat >rich.cpp <<'END'
extern "C" int puts(const char *);
thread_local int counter = 3;
struct Guard { ~Guard() { puts("guard"); } } global;
int (*pointer)(const char *) = puts;
int main(int count, char **) { Guard guard; asm volatile(".cfi_escape 0"); return pointer("x") + counter * 1.37 * count; }
END
cat >libtiny.tbd <<'END'
--- !tapi-tbd
tbd-version: 4
targets: [ arm64-macos ]
install-name: /usr/lib/libtiny.dylib
exports:
  - targets: [ arm64-macos ]
    symbols: [ _puts, '$ld$hide$os13.0$_x' ]
END
mac_cc -O1 -c rich.cpp -o arm64.o
cpu=x86_64 mac_cc -O1 -c rich.cpp -o x86_64.o
llvm-lipo-22 -create arm64.o x86_64.o -segalign arm64 8 -segalign x86_64 8 -output both.o
cpu=x86_64 mac_ld -dylib x86_64.o -undefined dynamic_lookup -o librich.dylib
for input in arm64.o:arm64:11 arm64.o:arm64:13 x86_64.o:x86_64:13 both.o:arm64:13 librich.dylib:x86_64:11 libtiny.tbd:arm64:13; do
    target "${input#*:}"
    survives_damage "${input%%:*}" damaged -arch "$cpu" -macos_version_min "$macos" -dylib damaged \
        -undefined dynamic_lookup --threads=1 -map map
done
