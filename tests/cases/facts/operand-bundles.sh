# shellcheck shell=bash
# A call keeps the result that its operand bundle acts on.
# shellcheck source=tests/cases/facts/common.bash
source "$TESTS/cases/facts/common.bash"

program retained 0 <<'END'
--- runtime.c -fno-lto
long references;
void *objc_retainAutoreleasedReturnValue(void *object) { references++; return object; }
void objc_release(void *object) { references--; }
void show(void *object) {}
--- object.c
long object;
volatile int touched;
__attribute__((noinline)) void *only_object(void) { touched = 1; return &object; }
--- main.m -fobjc-runtime=macosx-13 -fobjc-arc -fno-objc-exceptions
id only_object(void);
void show(id);
int printf(const char *, ...);
extern long references;
int main(void) { { id object = only_object(); show(object); } printf("%ld", references); }
END
