# shellcheck shell=bash
# A file's .symver lines govern all its code and no other, even the calls that code generation invents.
# shellcheck source=tests/cases/facts/common.bash
source "$TESTS/cases/facts/common.bash"

cat >versions.c <<'END'
int old_calls, new_calls;
static void *fill(char *to, int byte, unsigned long n) { while (n--) ((volatile char *)to)[n] = byte; return to; }
void *old_memset(void *to, int byte, unsigned long n) { old_calls++; return fill(to, byte, n); }
void *new_memset(void *to, int byte, unsigned long n) { new_calls++; return fill(to, byte, n); }
int old_which(void) { return 1; }
int new_which(void) { return 2; }
__asm__(".symver old_memset, memset@OLD; .symver new_memset, memset@@NEW");
__asm__(".symver old_which, which@OLD; .symver new_which, which@@NEW");
END
echo 'OLD {}; NEW {} OLD;' >versions.map
cc -fuse-ld=lld -shared -fPIC versions.c -Wl,--version-script=versions.map -o versions.so

LINES='__asm__(".symver memset, memset@OLD /* old;\n not new */\n.symver which, which@OLD");'
for place in module beside-code function; do
    outside=$LINES inside=
    if [ $place = beside-code ]; then outside+='__asm__(".pushsection .rodata; mark: .byte 1; .popsection");'; fi
    if [ $place = function ]; then outside='' inside=$LINES; fi
    program $place '2 1 1 2 1' "$PWD/versions.so" <<END
--- old.c
$outside
int which(void);
void old_clear(char *to, long n) { $inside __builtin_memset(to, 0, n); }
PADDING
void old_loop(char *to, long n) { for (long i = 0; i < n; i++) to[i] = 0; }
int old_ask(void) { return which(); }
int (*const old_pointer)(void) = which;
--- new.c
int which(void);
void new_clear(char *to, long n) { __builtin_memset(to, 0, n); }
int new_ask(void) { return which(); }
--- main.c
void old_clear(char *, long), old_loop(char *, long), new_clear(char *, long);
int printf(const char *, ...), old_ask(void), new_ask(void);
extern int old_calls, new_calls, (*const old_pointer)(void);
char bytes[99];
volatile long count = 99;
int main(void) {
    old_calls = new_calls = 0;
    old_clear(bytes, count), old_loop(bytes, count), new_clear(bytes, count);
    printf("%d %d %d %d %d", old_calls, new_calls, old_ask(), new_ask(), old_pointer());
    return *(volatile char *)bytes;
}
END
done

# An assignment redirects invented calls too.
program assigned 1 <<'END'
--- user.c
__asm__(".set memset, counted_memset");
PADDING
void clear(char *to, long n) { __builtin_memset(to, 0, n); }
--- counted.c -fno-lto
int calls;
void *counted_memset(void *to, int byte, long n) { calls++; return to; }
--- main.c
void clear(char *, long);
int printf(const char *, ...);
extern int calls;
volatile long count = 99;
char bytes[99];
int main(void) { clear(bytes, count); printf("%d", *(volatile int *)&calls); return *(volatile char *)bytes; }
END

# A header of such lines in every file costs no inlining.
program everywhere 1 "$PWD/versions.so" <<END
--- ask.c
$LINES
int which(void);
int ask(void) { return which(); }
--- main.c
$LINES
int printf(const char *, ...), ask(void);
int main(void) { printf("%d", ask()); }
END
lacks ' ask$' llvm-nm-22 everywhere/app

# A default version belongs to a definition, here a label, and goes into no other partition.
cat >label.c <<'END'
__asm__(".symver entry, which@@NEW");
void holder(void) { __asm__ volatile("jmp 1f; .globl entry; entry: mov $2, %eax; ret; 1:"); }
int other(int x) { return x + 1; }
END
link_c -O2 -flto -fPIC -shared label.c -Wl,--version-script=versions.map -o label.so
has 'which@@NEW' llvm-nm-22 -D label.so
