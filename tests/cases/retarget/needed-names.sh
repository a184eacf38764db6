# shellcheck shell=bash
# Stripping leaves the names that assembly, native code, options or the dynamic loader go by.
files <<'END'
--- main.c
int printf(const char *, ...), from_native(void), by_assembly(void), wrapped(void), other_name(void);
#define HIDDEN __attribute__((visibility("hidden")))
__attribute__((used)) static int for_module(void) { return 1; }
__asm__(".text\n.globl by_assembly\nby_assembly: jmp for_module");
__attribute__((used)) static int for_statement = 2;
HIDDEN int for_native(void) { return 3; }
HIDDEN int __wrap_wrapped(void) { return 4; }
HIDDEN int for_option(void) { return 5; }
static int started;
HIDDEN void start_up(void) { started = 6; }
int run(void) {
    int value;
    __asm__("mov for_statement(%%rip), %0" : "=r"(value));
    return printf("%d %d %d %d %d %d\n", by_assembly(), value, from_native(), wrapped(), other_name(), started) < 0;
}
--- native.c
int for_native(void);
int from_native(void) { return for_native(); }
--- user.c
int run(void);
int main(void) { return run(); }
END
cc -O2 -fPIC -c native.c
link_c -O2 -fPIC -flto=thin -shared main.c native.o -o librun.so \
    -Wl,--store-bitcode,--wrap=wrapped,--defsym=other_name=for_option,--init=start_up
link_c user.c -L. -lrun -Wl,-rpath,"$PWD" -o user
prints '1 2 3 4 5 6' ./user
exports() { llvm-nm-22 -D --just-symbol-name librun.so; }
before=$(exports)
strip librun.so
"$INGOT" retarget librun.so --cpu=x86-64-v2
prints '1 2 3 4 5 6' ./user
prints "$before" exports
