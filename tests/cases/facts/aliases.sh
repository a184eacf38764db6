# shellcheck shell=bash
# Two names for one object stay one object, wherever the alias was made and the names are used.
# shellcheck source=tests/cases/facts/common.bash
source "$TESTS/cases/facts/common.bash"

ACCESS='--- lib-first.c -fPIC
extern int first;
__attribute__((visibility("hidden"))) int *first_address(void) { return &first; }
--- lib-second.c -fPIC -g
extern int second;
int *first_address(void);
int run(void) { second = 5; *first_address() = 2; return second * 10 + (first_address() == &second); }
--- main.c
int printf(const char *, ...), run(void);
int main(void) { printf("%d", run()); }'

program in-bitcode 21 <<END
--- lib-owner.c -fPIC
int first = 1;
extern int second __attribute__((alias("first")));
PADDING
$ACCESS
END

program both-aliases 21 <<END
--- lib-owner.c -fPIC
static int cell = 1;
extern int first __attribute__((weak, alias("cell"))), second __attribute__((alias("cell")));
PADDING
$ACCESS
END

program native 21 <<END
--- owner.c -fno-lto
int first = 1;
extern int second __attribute__((alias("first")));
${ACCESS//lib-/}
END

program in-a-library 21 <<END
--- lib-owner.c -fPIC
int first = 1;
extern int second __attribute__((alias("first")));
${ACCESS//lib-/}
END

program assigned 21 -Wl,--defsym=second=first <<END
--- owner.c
int first = 1;
${ACCESS//lib-/}
END

program per-thread 2 <<'END'
--- lib-owner.c -fPIC
__thread int first = 1;
extern __thread int second __attribute__((alias("first")));
PADDING
int two(void);
int run(void) { first = 5; second = two(); return first; }
--- lib-two.c -fPIC
__attribute__((visibility("hidden"))) int two(void) { return 2; }
--- main.c
int printf(const char *, ...), run(void);
int main(void) { printf("%d", run()); }
END

program functions 1 <<'END'
--- lib-owner.c -fPIC
int first(void) { return 1; }
int second(void) __attribute__((alias("first")));
PADDING
--- lib-user.c -fPIC -g
int first(void), second(void), same(void *, void *);
int run(void) { return same(first, second); }
--- lib-same.c -fPIC
__attribute__((visibility("hidden"))) int same(void *a, void *b) { return a == b; }
--- main.c
int printf(const char *, ...), run(void);
int main(void) { printf("%d", run()); }
END

# A script's symbols mark places, and an empty range starts where it ends.
program empty-range 0 -Wl,--defsym=range_start=main+1,--defsym=range_end=main+1 <<'END'
--- count.c
int count(const char *from, const char *to) { return from == to ? 0 : 1; }
--- main.c
extern char range_start, range_end;
int printf(const char *, ...), count(const char *, const char *);
int main(void) { printf("%d", count(&range_start, &range_end)); }
END

POKE='--- poke.c
extern SCOPE int second;
void poke(int x) { second = x; }
--- main.c
extern SCOPE int first;
int printf(const char *, ...);
void poke(int);
int main(void) { first = 1; poke(2); printf("%d", first); }'

program native-per-thread 2 <<END
--- owner.c -fno-lto
__thread int first = 1;
extern __thread int second __attribute__((alias("first")));
${POKE//SCOPE/__thread}
END

program set-by-assembly 2 <<END
--- owner.c
int first = 1;
__asm__(".globl second; second = first");
${POKE//SCOPE/}
END

program section-start 2 <<END
--- owner.c
__attribute__((section("cells"))) int first = 1;
$(sed 's/SCOPE//; s/second/__start_cells/' <<<"$POKE")
END

program wrapped 2 -Wl,--wrap=second <<END
--- owner.c
int second, __wrap_second;
$(sed 's/SCOPE//; s/first/__wrap_second/g' <<<"$POKE")
END

program native-functions 1 <<'END'
--- owner.c -fno-lto
void first(void) {}
void second(void) __attribute__((alias("first")));
--- test.c
void first(void);
int is_first(void (*f)(void)) { return f == first; }
--- main.c
void second(void);
int is_first(void (*)(void)), printf(const char *, ...);
int main(void) { printf("%d", is_first(second)); }
END

# The library that runs need not be the one that was linked, so its aliases must keep their own names.
cd in-a-library || exit
echo 'int first, second;' >parted.c
cc -shared -fPIC -fuse-ld=lld parted.c -o libpart.so
for name in first second; do has " $name\$" llvm-nm-22 -D app; done
