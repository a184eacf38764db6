// C that makes clang use much of the IR: bit-fields, atomics, vectors, varargs, computed and assembly gotos.
#include <stdarg.h>
#include <stdatomic.h>

typedef float quad __attribute__((vector_size(16)));
enum colour { RED = -1, GREEN = 7 };
struct node {
    struct node *next;
    unsigned low : 3, high : 11;
    union {
        long double precise;
        _Complex double complex;
        _BitInt(77) wide;
    };
    enum colour colour;
    char name[];
};

_Thread_local int calls;
static _Atomic long total;
const char *const words[] = {"one", "two", 0};
extern int optional(void) __attribute__((weak));

__attribute__((constructor(200))) static void start(void) { calls = optional ? optional() : 1; }

static inline int weight(const struct node *node) { return node->low * node->high + (int)node->wide; }

long walk(struct node *node, int count, ...) {
    va_list arguments;
    va_start(arguments, count);
    int extra[count];
    for (int i = 0; i < count; i++)
        extra[i] = va_arg(arguments, int);
    va_end(arguments);
    for (; __builtin_expect(node != 0, 1); node = node->next)
        atomic_fetch_add(&total, weight(node) + extra[node->colour & 1]);
    return total;
}
long stroll(struct node *, int, ...) __attribute__((alias("walk")));

void scale(float *restrict out, const float *restrict in, int count, quad factor) {
    for (int i = 0; i < count; i++)
        out[i] = in[i] * (factor * factor)[1];
}

int interpret(const unsigned char *code) {
    static void *const steps[] = {&&add, &&stop};
    int sum = 0;
add:
    sum += *code;
    __asm__ goto("# %0 %l1" : : "r"(code) : "cc" : stop);
    goto *steps[*code++ & 1];
stop:
    return sum;
}
