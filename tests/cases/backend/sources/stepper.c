// Runs a function one instruction at a time, and checks at each that unwinding finds the caller and its registers.
// On x86-64 the trap flag steps. On AArch64, each instruction of the section `stepped` but the current is a breakpoint.
#define _GNU_SOURCE
#include <signal.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <ucontext.h>
#include <unwind.h>

extern char __start_stepped[], __stop_stepped[], anchor_return[];
// Calls the function with each callee-saved register holding MARK plus its DWARF number.
long anchor(long argument, long (*function)(long));
#define MARK 0x7700
uintptr_t anchor_stack;
long steps;

#ifdef __x86_64__
static const int saved[] = {3, 6, 12, 13, 14, 15};
#define PC(context) (context)->uc_mcontext.gregs[REG_RIP]
asm(".text; anchor: .irp r,rbx,rbp,r12,r13,r14,r15,rax; push %\\r; .endr\n"
    "mov $0x7703,%ebx; mov $0x7706,%ebp; .irp n,12,13,14,15; mov $0x7700+\\n,%r\\n; .endr\n"
    "mov %rsp,anchor_stack(%rip); pushf; orl $0x100,(%rsp); popf; call *%rsi\n"
    "anchor_return: pushf; andl $~0x100,(%rsp); popf; .irp r,rcx,r15,r14,r13,r12,rbp,rbx; pop %\\r; .endr; ret");
static void arm(int is_on) {}
static void advance(uintptr_t pc) {}
#else
static const int saved[] = {19, 20, 21, 22, 23, 24, 25, 26, 27, 28, 29, 72, 73, 74, 75, 76, 77, 78, 79};
#define PC(context) (context)->uc_mcontext.pc
#define INTS ".irp n,19,20,21,22,23,24,25,26,27,28,29,30\n"
#define FLOATS ".irp n,8,9,10,11,12,13,14,15\n"
asm(".text; anchor: sub sp,sp,256\n" INTS "str x\\n,[sp,8*\\n]; mov x\\n,0x7700+\\n\n.endr\n" FLOATS
    "str d\\n,[sp,8*\\n]; mov x9,0x7740+\\n; fmov d\\n,x9\n.endr\n"
    "adrp x9,anchor_stack; mov x10,sp; str x10,[x9,:lo12:anchor_stack]; blr x1\n"
    "anchor_return:\n" INTS "ldr x\\n,[sp,8*\\n]\n.endr\n" FLOATS "ldr d\\n,[sp,8*\\n]\n.endr\nadd sp,sp,256; ret");
#define BRK 0xd4200000
static uint32_t original[1 << 14], *const code = (uint32_t *)__start_stepped, *current;
static void patch(uint32_t *at, uint32_t word) {
    *at = word;
    __builtin___clear_cache((char *)at, (char *)(at + 1));
}
static void arm(int is_on) {
    uintptr_t page = (uintptr_t)code & -4096, size = __stop_stepped - __start_stepped;
    if (size > sizeof original || mprotect((void *)page, (uintptr_t)__stop_stepped - page, 7)) abort();
    if (is_on) memcpy(original, code, size);
    for (size_t at = 0; at < size / 4; at++) code[at] = is_on ? BRK : original[at];
    __builtin___clear_cache(__start_stepped, __stop_stepped);
    current = 0;
}
static void advance(uintptr_t pc) {
    if (current) patch(current, BRK);
    current = (uint32_t *)pc;
    patch(current, original[current - code]);
}
#endif

static _Unwind_Reason_Code visit(struct _Unwind_Context *frame, void *problem) {
    if (_Unwind_GetIP(frame) != (uintptr_t)anchor_return) return _URC_NO_REASON;
    *(const char **)problem = _Unwind_GetCFA(frame) == anchor_stack ? 0 : "the stack pointer";
    for (size_t at = 0; at < sizeof saved / sizeof *saved; at++)
        if (_Unwind_GetGR(frame, saved[at]) != MARK + saved[at]) *(const char **)problem = "a saved register";
    return _URC_END_OF_STACK;
}

static void on_trap(int signal, siginfo_t *info, void *context) {
    uintptr_t pc = PC((ucontext_t *)context);
    if (pc < (uintptr_t)__start_stepped || pc >= (uintptr_t)__stop_stepped) return;
    advance(pc);
    steps++;
    const char *problem = "the caller";
    _Unwind_Backtrace(visit, &problem);
    if (!problem) return;
    fprintf(stderr, "unwinding loses %s at stepped+%#lx\n", problem, pc - (uintptr_t)__start_stepped);
    _Exit(1);
}

long step_through(long (*function)(long), long argument) {
    sigaction(SIGTRAP, &(struct sigaction){.sa_sigaction = on_trap, .sa_flags = SA_SIGINFO}, 0);
    long before = steps;
    arm(1);
    long result = anchor(argument, function);
    arm(0);
    if (steps == before) abort();
    return result;
}
