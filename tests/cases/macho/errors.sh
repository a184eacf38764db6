# shellcheck shell=bash
# Each mistake is named with its place and a remedy, and leaves the previous output alone.
# shellcheck source=tests/macho/helpers.sh
source "$TESTS/macho/helpers.sh"
files <<'END'
--- main.c
int calculate_totl(void), prinft(const char *);
int main(void) { return calculate_totl() + prinft(""); }
--- sum.cpp
extern "C" int calculate_total() { return 1; }
int missing(char);
int report(int x) { return missing(x); }
--- hidden.c
extern __attribute__((visibility("hidden"))) int optind;
extern _Thread_local int opterr;
int main(void) { return optind + opterr; }
--- text.s
.globl _main
_main: .quad _main
--- unaligned.s
.globl _main
_main: ret
.data
.byte 0
_odd: .quad _main
END
echo previous >app
# refused PATTERN ARGUMENT...
refused() {
    fails mac_ld "${@:2}" -lSystem -o app
    has "$1" cat errors
    prints previous cat app
}

for form in -fno-lto -flto; do
    mac_cc -O2 $form -c main.c sum.cpp
    rm -f libsum.a
    llvm-ar-22 rc libsum.a sum.o
    refused 'undefined symbol: _calculate_totl' main.o libsum.a -u __Z6reporti
    has 'referenced by main.o, in _main' cat errors
    has 'did you mean calculate_total\?' cat errors
    has 'did you mean printf\?' cat errors
    has 'undefined symbol: missing\(char\)' cat errors
    has 'referenced by libsum.a\(sum.o\), in report\(int\)' cat errors
    refused 'duplicate symbol: report\(int\)' sum.o -force_load libsum.a
    has 'defined in libsum.a\(sum.o\)' cat errors
done
refused 'it is the entry point' sum.o -undefined dynamic_lookup
refused 'did you mean _main\?' main.o -e main -undefined dynamic_lookup
refused 'there were warnings' main.o -undefined warning -fatal_warnings

mac_cc -c hidden.c text.s unaligned.s
refused '_optind is in another image' hidden.o
has '_opterr is thread-local in one file and not in another' cat errors
refused 'a pointer to _main is in a read-only segment' text.o
refused 'referenced by unaligned.o, in _odd' unaligned.o
has -no_fixup_chains cat errors

cpu=x86_64 mac_cc -c main.c -o intel.o
cc -c main.c -o elf.o
cc -c -flto main.c -o linux.o
cc --target=arm64-apple-ios15 -c main.c -o phone.o
refused 'intel.o is for x86_64, but the link is for arm64 macOS' intel.o elf.o linux.o phone.o main.c absent.o -lnone -framework None
for message in 'elf.o is for a system that uses ELF' 'linux.o is for x86_64-.*linux' 'phone.o is for iOS' \
    'cannot link main.c: it is not an object' 'cannot open absent.o' 'cannot find library -lnone' 'cannot find framework None'; do
    has "$message" cat errors
done

refused 'did you mean -dead_strip\?' main.o -dead_stirp -r -init _f -current_version 1.x -platform_version ios 15 15
for message in 'option -r is not supported' 'option -init is not supported' 'bad option -current_version' 'ios is not supported'; do
    has "$message" cat errors
done
fails mac_ld main.o -sectcreate __TEXT
has 'write -sectcreate SEG SECT FILE' cat errors
has -dead_strip mac_ld --help
