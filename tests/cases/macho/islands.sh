# shellcheck shell=bash
# arm64 branches reach across more than 128 MiB, forwards, backwards and to stubs.
# shellcheck source=tests/macho/helpers.sh
source "$TESTS/macho/helpers.sh"
files <<'END'
--- near.c
#include <stdio.h>
int far(int);
int near(int x) { return printf("near "), x + 1; }
int main(void) { printf("%d\n", far(1)); }
--- far.c
#include <stdio.h>
int near(int);
int far(int x) { return printf("far "), 10 * near(x); }
--- filler.s
.space 45 << 20
END
mac_cc -O2 -c near.c far.c filler.s
mac_link near.o filler.o filler.o filler.o far.o -o app
prints "far near 20" mac_run app
has 'function offset=0x087' dump --unwind-info app
