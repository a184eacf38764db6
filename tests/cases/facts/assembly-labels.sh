# shellcheck shell=bash
# A label in inline assembly is assembled once, and beside its users.
# shellcheck source=tests/cases/facts/common.bash
source "$TESTS/cases/facts/common.bash"

program copied '0 0 0' <<'END'
--- drain.c
int drain(int n) { __asm__ volatile("drain_loop: dec %0; jnz drain_loop" : "+r"(n)); return n; }
--- twin.c
int twin(int n) { __asm__ volatile("drain_loop: dec %0; jnz drain_loop" : "+r"(n)); return n; }
--- main.c
int printf(const char *, ...), drain(int), twin(int);
int main(int n, char **v) { printf("%d %d %d", drain(n), drain(n + 4), twin(n)); }
END

# With the count known, LLVM would unroll the loop.
program unrolled 3 <<'END'
--- repeat.c
int repeat(int count) {
    int sum = 0;
#pragma clang loop unroll(full)
    for (int i = 0; i < count; i++) __asm__ volatile("step: inc %0" : "+r"(sum));
    return sum;
}
--- main.c
int printf(const char *, ...), repeat(int);
int main(void) { printf("%d", repeat(3)); }
END

program users '7 7 7 9' <<'END'
--- owner.c
#define DATA(text) __asm__ volatile(".pushsection .rodata; " text "; .popsection")
__attribute__((noinline)) void owner(void) { DATA("seven: .long 7"); __asm__(".macro nine to; mov $9, \\to; .endm"); }
PADDING
extern const int seven;
const int *const table[] = {&seven};
int from_c(void) { return seven; }
int from_assembly(void) { int x; __asm__("mov seven(%%rip), %0" : "=r"(x)); return x; }
int from_macro(void) { int x; __asm__("nine %0" : "=r"(x)); return x; }
--- main.c
int printf(const char *, ...), from_c(void), from_assembly(void), from_macro(void);
void owner(void);
extern const int *const table[];
int main(void) { owner(); printf("%d %d %d %d", from_c(), from_assembly(), *table[0], from_macro()); }
END

program unused-owners '5 6 1' <<'END'
--- owner.c
#define DATA(text) __asm__ volatile(".pushsection .rodata; " text "; .popsection")
void never_called(void) { DATA("five: .long 5"); }
__attribute__((weak)) int overridden(void) { DATA("six: .long 6"); return 0; }
extern const int five, six;
int printf(const char *, ...);
int main(void) { printf("%d %d %d", five, six, overridden()); }
--- winner.c
volatile int one = 1;
__attribute__((noinline)) int overridden(void) { return one; }
END

# Labels that each copy has its own of stand in no one's way.
program numbered 0 <<'END'
--- drain.c
int drain(int n) { __asm__ volatile("1: .Lagain%=: dec %0; jnz 1b" : "+r"(n)); return n; }
--- main.c
int drain(int), printf(const char *, ...);
int main(int n, char **v) { printf("%d", drain(n) + drain(n + 1)); }
END
lacks drain llvm-nm-22 numbered/app

# A macro, a condition or an operand can hide a label from a reader of the text.
program hidden '1 2 3' <<'END'
--- owner.c
__asm__(".macro number name, value; .pushsection .rodata; \\name: .long \\value; .popsection; .endm");
__attribute__((noinline)) void by_macro(void) { __asm__ volatile("number one, 1"); }
void guarded(void) { __asm__ volatile(".ifndef two; .pushsection .rodata; two: .long 2; .popsection; .endif"); }
void by_operand(void) { __asm__ volatile(".pushsection .rodata; cell%c0: .long 3; .popsection" : : "i"(3)); }
PADDING
extern const int one, two, cell3;
int printf(const char *, ...);
void show(void) { printf("%d %d %d", one, two, cell3); }
--- main.c
void by_macro(void), guarded(void), by_operand(void), show(void);
int main(void) { by_macro(); guarded(); by_operand(); show(); }
END

program shadowing '7 3' <<'END'
--- owner.c
void owner(void) { __asm__ volatile(".pushsection .rodata; table: .long 7; .popsection"); }
extern const int table;
int get(void) { return table; }
--- main.c
int table = 3, get(void), printf(const char *, ...);
void owner(void);
int main(void) { owner(); printf("%d %d", get(), table); }
END
