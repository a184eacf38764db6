// The runtime of the random programs. It runs each on several inputs, and prints its seed and a checksum.
#include <csetjmp>
#include <csignal>
#include <cstdint>
#include <cstdio>
#include <cstring>
#include <sys/time.h>

extern "C" {
struct Program {
    long seed;
    uint64_t (*run)(uint64_t, uint64_t, uint64_t);
};
extern const Program programs[];
extern uint64_t checksum;
extern unsigned char own[320];
unsigned char *local_memory();
alignas(16) unsigned char noise[320], memory[320];

uint64_t digest(const unsigned char *bytes, uint64_t size) {
    uint64_t sum = 0;
    while (size--) sum = sum * 1099511628211 + *bytes++;
    return sum;
}

// Also changes the registers that a callee may, and checks the stack's alignment.
uint64_t scramble(uint64_t x) {
    if ((uintptr_t)__builtin_frame_address(0) % 16) __builtin_trap();
#ifdef __x86_64__
    asm volatile(".irp r,rcx,rdx,rsi,rdi,r8,r9,r10,r11\n mov $-77, %%\\r\n .endr\n"
                 ".irp n,0,1,2,3,4,5,6,7,8,9,10,11,12,13,14,15\n pcmpeqd %%xmm\\n, %%xmm\\n\n .endr" ::
                     : "rcx", "rdx", "rsi", "rdi", "r8", "r9", "r10", "r11");
#else
    asm volatile(".irp n,1,2,3,4,5,6,7,8,9,10,11,12,13,14,15,16,17,18\n mov x\\n, -77\n .endr\n"
                 ".irp n,0,1,2,3,4,5,6,7,16,17,18,19,20,21,22,23,24,25,26,27,28,29,30,31\n movi v\\n\\().16b, 77\n .endr\n"
                 ".irp n,8,9,10,11,12,13,14,15\n mov v\\n\\().d[1], x1\n .endr" ::
                     : "x1", "x2", "x3", "x4", "x5", "x6", "x7", "x8", "x9", "x10", "x11", "x12", "x13", "x14", "x15",
                       "x16", "x17", "x18");
#endif
    return (x ^ x >> 29) * 0x9E3779B97F4A7C15 + 1;
}

uint64_t throw_odd(uint64_t x) {
    if (x % 4 == 1) throw 1L;
    if (x % 4 == 3) throw 1;
    return scramble(x);
}
}

static const uint64_t EDGES[] = {0, 1, 2, 7, 127, 128, 255, 0x8000, 0x7FFFFFFF, 0x80000000, 0xFFFFFFFF, 1ull << 63};
static const int ROUNDS = 12;
static uint64_t state;
static sigjmp_buf recovery;

static uint64_t draw() {
    state = scramble(state);
    uint64_t edge = EDGES[(state >> 32) % (sizeof EDGES / sizeof *EDGES)];
    return state >> 63 ? state * state >> (state >> 20 & 1) * 50 : state >> 62 ? edge : ~edge;
}

static uint64_t run(const Program &program) {
    state = program.seed;
    checksum = 0;
    for (int round = 0; round < ROUNDS; round++) {
        for (unsigned at = 0; at < sizeof noise; at += 8) {
            uint64_t words[] = {draw(), draw()};
            memcpy(noise + at, words, 8);
            memcpy(memory + at, words + 1, 8);
        }
        memcpy(own, memory, sizeof memory);
        memcpy(local_memory(), memory, sizeof memory);
        uint64_t a = draw(), b = draw(), c = draw();
        uint64_t result = program.run(a, b, c);
        checksum += result;
        const unsigned char *written[] = {memory, own, local_memory()};
        for (auto bytes : written) checksum = scramble(checksum) + digest(bytes, sizeof memory);
    }
    return checksum;
}

int main() {
    static char spare[1 << 17];
    stack_t stack = {spare, 0, sizeof spare};
    sigaltstack(&stack, nullptr);
    struct sigaction action = {};
    action.sa_handler = [](int number) { siglongjmp(recovery, number); };
    action.sa_flags = SA_ONSTACK;
    const int signals[] = {SIGSEGV, SIGBUS, SIGILL, SIGFPE, SIGTRAP, SIGABRT, SIGVTALRM};
    for (int number : signals) sigaction(number, &action, nullptr);
    for (static const Program *program = programs; program->run; program++) {
        itimerval limit = {{}, {2, 0}};
        setitimer(ITIMER_VIRTUAL, &limit, nullptr);
        if (int number = sigsetjmp(recovery, 1))
            printf("%ld signal %d\n", program->seed, number);
        else
            printf("%ld %016lx\n", program->seed, run(*program));
    }
}
