// Stands in for LLVM 19's libomptarget and an NVIDIA GPU. It runs the kernels in device.c, which ptx-to-c writes: one
// block at a time, with a thread for each of the GPU's. Mapped data is the host's own.
#define _GNU_SOURCE
#include <dlfcn.h>
#include <pthread.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { WARP = 32, THREADS = 96, TEAMS = 3, BARRIERS = 16, GENERIC_MODE = 1, TO_DEVICE = 1, IS_PARAMETER = 0x20 };

#define INTEGER(name, type) \
    typedef type name; \
    static name as_##name(uint64_t bits) { return bits; } \
    static uint64_t of_##name(name value) { return value; }
#define INTEGERS(width) INTEGER(u##width, uint##width##_t) INTEGER(b##width, uint##width##_t) INTEGER(s##width, int##width##_t)
INTEGERS(8) INTEGERS(16) INTEGERS(32) INTEGERS(64) INTEGER(pred, _Bool)
#define REAL(name, type, integer) \
    static type as_##name(u64 bits) { return (union { integer bits; type value; }){.bits = bits}.value; } \
    static u64 of_##name(type value) { return (union { integer bits; type value; }){.value = value}.bits; }
REAL(f32, float, u32) REAL(f64, double, u64)

typedef void Function(void *result, void **arguments);
#define SHARED static __attribute__((section("shared"), used))
#define FENCE __atomic_thread_fence(__ATOMIC_SEQ_CST)
#define ATOM(type, address, new) ({ \
    type *place = (type *)(address), old = *place; \
    while (!__atomic_compare_exchange_n(place, &old, new, 0, __ATOMIC_SEQ_CST, __ATOMIC_SEQ_CST)) {} \
    old; })
#define ATOM_add(type, address, x) ATOM(type, address, old + x)
#define ATOM_or(type, address, x) ATOM(type, address, old | x)
#define ATOM_inc(type, address, limit) ATOM(type, address, old >= limit ? 0 : old + 1)
#define ATOM_cas(type, address, expected, x) ATOM(type, address, old == expected ? x : old)

SHARED char never_empty;
extern char __start_shared[], __stop_shared[];
static __thread u64 R_tid_x;
static u64 R_ctaid_x, R_nctaid_x, R_ntid_x;
static Function *kernel;
static void **kernel_arguments;

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static pthread_cond_t changed = PTHREAD_COND_INITIALIZER;
static u32 running, lanes[THREADS];
// The named barriers, and then one for each warp.
static struct { u32 waiting, wanted, round; } barriers[BARRIERS + THREADS / WARP];

static void release_complete_barriers(void) {
    for (size_t at = 0; at < sizeof barriers / sizeof *barriers; at++) {
        if (!barriers[at].waiting || barriers[at].waiting != (barriers[at].wanted ?: running)) continue;
        barriers[at].waiting = 0;
        barriers[at].round++;
        pthread_cond_broadcast(&changed);
    }
}

// A count of 0 means all threads that have not left.
static void barrier(u32 name, u32 count) {
    pthread_mutex_lock(&lock);
    u32 round = barriers[name].round;
    barriers[name].waiting++;
    barriers[name].wanted = count;
    release_complete_barriers();
    while (barriers[name].round == round) pthread_cond_wait(&changed, &lock);
    pthread_mutex_unlock(&lock);
}

static void *leave(void) {
    pthread_mutex_lock(&lock);
    running--;
    release_complete_barriers();
    pthread_mutex_unlock(&lock);
    pthread_exit(0);
}

static u32 shfl(u32 value, u32 distance, u32 bounds, u32 members) {
    if (members != ~0u || bounds != WARP - 1) abort();
    lanes[R_tid_x] = value;
    barrier(BARRIERS + R_tid_x / WARP, WARP);
    if (R_tid_x % WARP + distance < WARP) value = lanes[R_tid_x + distance];
    barrier(BARRIERS + R_tid_x / WARP, WARP);
    return value;
}

static u32 prmt(u32 low, u32 high, u32 selectors) {
    u32 result = 0;
    for (int at = 0; at < 4; at++, selectors >>= 4) {
        s8 byte = ((u64)high << 32 | low) >> 8 * (selectors & 7);
        result |= (u32)(u8)(selectors & 8 ? byte >> 7 : byte) << 8 * at;
    }
    return result;
}

static pred isspacep(u64 address) { return address >= (u64)__start_shared && address < (u64)__stop_shared; }
void D_malloc(void *result, void **arguments) { *(void **)result = malloc(*(u64 *)arguments[0]); }
void D_free(void *result, void **arguments) { free(*(void **)arguments[0]); }
void D_vprintf(void *result, void **arguments) { abort(); }

#include "device.c"

struct entry { void *address; char *name; u64 size; int flags, data; };
static struct library { int count; void *images; struct entry *first, *last; } *library;
struct launch { u32 version, count; void **bases, **pointers; u64 *sizes, *types; };

static void *on_device(void *host_address, const char *suffix) {
    for (struct entry *entry = library->first; entry < library->last; entry++) {
        char name[200];
        snprintf(name, sizeof name, "D_%s%s", entry->name, suffix);
        if (entry->address == host_address && dlsym(RTLD_DEFAULT, name)) return dlsym(RTLD_DEFAULT, name);
    }
    abort();
}

static void *run_thread(void *number) {
    R_tid_x = (u64)number;
    kernel(0, kernel_arguments);
    return leave();
}

void __tgt_register_lib(struct library *given) { library = given; }
void __tgt_unregister_lib(struct library *given) {}

void __tgt_target_data_update_mapper(void *place, s64 device, int count, void **bases, void **pointers, u64 *sizes, u64 *types) {
    void *copy = on_device(*pointers, "");
    *types & TO_DEVICE ? memcpy(copy, *pointers, *sizes) : memcpy(*pointers, copy, *sizes);
}

int __tgt_target_kernel(void *place, s64 device, int teams, int threads, void *region, struct launch *launch) {
    static char reduction_buffer[1 << 16];
    struct { u32 counts[2]; void *buffer; } environment = {{0, 0}, reduction_buffer}, *first = &environment;
    void *arguments[32] = {&first};
    for (u32 at = 0, count = 1; at < launch->count; at++)
        if (launch->types[at] & IS_PARAMETER) arguments[count++] = &launch->bases[at];
    kernel = on_device(region, "");
    kernel_arguments = arguments;
    // A main thread has a warp to itself.
    int mode = ((char *)on_device(region, "_kernel_environment"))[2];
    fprintf(stderr, "mode %d\n", mode);
    R_ntid_x = mode == GENERIC_MODE ? THREADS : THREADS - WARP;
    R_nctaid_x = teams == 0 ? TEAMS : 1;
    for (R_ctaid_x = 0; R_ctaid_x < R_nctaid_x; R_ctaid_x++) {
        pthread_t block[THREADS];
        // Shared memory starts with whatever was there.
        memset(__start_shared, 0xA5, __stop_shared - __start_shared);
        running = R_ntid_x;
        for (u64 at = 0; at < R_ntid_x; at++) pthread_create(&block[at], 0, run_thread, (void *)at);
        for (u64 at = 0; at < R_ntid_x; at++) pthread_join(block[at], 0);
    }
    return 0;
}
