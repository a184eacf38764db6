# shellcheck shell=bash
# With -fstack-clash-protection, no frame reaches past a guard page, wherever the stack pointer starts.
# shellcheck source=tests/cases/backend/both-targets.bash
source "$TESTS/cases/backend/both-targets.bash"
files <<'END'
--- frames.c
#define F __attribute__((noinline)) void
extern volatile long zero;
void use(volatile char *);
F touch(volatile char *p) { *p = 1; }
#define SIZES(do) do(1000) do(3000) do(4000) do(4080) do(4096) do(4200) do(8100) do(8192) do(8290) do(12200) do(24500) do(40000)
#define DEFINE(size) \
    F leaf##size(void) { volatile char a[size]; a[zero] = 1; } \
    F caller##size(void) { char a[size]; touch(a); zero = 0; } \
    F nested##size(void) { volatile char a[size]; leaf4000(); a[zero] = 1; } \
    F dynamic##size(void) { char a[size + zero]; touch(a); zero = 0; }
F leaf4000(void);
SIZES(DEFINE)
F aligned(void) { _Alignas(8192) char a[16]; touch(a); zero = 0; }
F both(void) { char a[4000], b[4000 + zero]; touch(b); touch(a); zero = 0; }
F early_exit(void) { if (zero) return; char a[9000]; touch(a); zero = 0; }
struct big { char bytes[9000]; } big;
F take(struct big it) { touch(it.bytes + zero); }
void (*volatile taker)(struct big) = take;
F arguments(void) { taker(big); zero = 0; }
F dynamic_arguments(void) { char a[16 + zero]; touch(a); taker(big); zero = 0; }
#define LIST(size) leaf##size, caller##size, nested##size, dynamic##size,
void (*const frames[])(void) = {SIZES(LIST) aligned, both, early_exit, arguments, dynamic_arguments, 0};
--- main.c
// All memory below the stack is protected, and the first fault must be in the guard at its top.
#include <setjmp.h>
#include <signal.h>
#include <stdio.h>
#include <sys/mman.h>
enum { PAGE = 4096, BELOW = 32 * PAGE };
extern void (*const frames[])(void);
volatile long zero;
static sigjmp_buf back;
static char *volatile fault, handler_stack[1 << 17];
static void on_fault(int signal, siginfo_t *info, void *context) { fault = info->si_addr; siglongjmp(back, 1); }
void call_on(char *stack, void (*function)(void));
#ifdef __x86_64__
enum { GUARD = PAGE };
asm(".text; call_on: push %rbx; mov %rsp,%rbx; mov %rdi,%rsp; call *%rsi; mov %rbx,%rsp; pop %rbx; ret");
#else
// The ABI lets a caller leave this much unprobed, and has larger guards for that.
enum { GUARD = PAGE + 1024 };
asm(".text; call_on: stp x19,x30,[sp,-16]!; mov x19,sp; mov sp,x0; blr x1; mov sp,x19; ldp x19,x30,[sp],16; ret");
#endif
int main(void) {
    char *end = (char *)mmap(0, BELOW + 2 * PAGE, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0) + BELOW;
    mprotect(end, 2 * PAGE, PROT_READ | PROT_WRITE);
    sigaltstack(&(stack_t){.ss_sp = handler_stack, .ss_size = sizeof handler_stack}, 0);
    sigaction(SIGSEGV, &(struct sigaction){.sa_sigaction = on_fault, .sa_flags = SA_SIGINFO | SA_ONSTACK | SA_NODEFER}, 0);
    for (volatile int at = 0; frames[at]; at++)
        for (volatile int room = 16; room <= PAGE + 256; room += room < 256 || room >= PAGE - 128 ? 16 : 240) {
            fault = end;
            if (!sigsetjmp(back, 0)) call_on(end + room, frames[at]);
            if (fault < end - GUARD) {
                printf("frame %d skips the guard with %d bytes left\n", at, room);
                break;
            }
        }
}
END

check() {
    cc -c main.c
    ours cc -O2 frames.c main.o -o unprotected
    has skips run ./unprotected
    for flags in -O0 -O2 '-Os -fno-omit-frame-pointer'; do
        # shellcheck disable=SC2086
        ours cc $flags -fstack-clash-protection frames.c main.o -o app
        prints '' run ./app
    done
}
on_both_targets check
