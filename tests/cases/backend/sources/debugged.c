// Variables of many kinds, in scope at each call of `stop`.
#include <stdarg.h>
#define F __attribute__((noinline))
void stop(void), keep(const volatile void *);
extern volatile int one;
struct bits { unsigned low : 3; int signed_field : 7; unsigned long wide : 40; _Bool flag : 1; };
struct pair { long first, second; };
struct mixed { float x, y; int n; };
struct big { long words[5]; };
enum color { RED = -1, GREEN = 200 };
union both { int number; unsigned char bytes[4]; };
typedef float floats __attribute__((vector_size(16)));
int global = 11, grid[2][3] = {{1, 2, 3}, {4, 5, 6}};
static const double ratio = 0.25;
static struct bits packed = {5, -9, 1l << 35, 1};
_Thread_local int per_thread = 12;

F long scalars(signed char tiny, unsigned short small, int number, long wide, _Bool flag, enum color color, long seventh,
               long eighth, int ninth) {
    stop();
    return tiny + small + number + wide + flag + color + seventh + eighth + ninth;
}
F double reals(float single, double twice, _Complex double both, floats vector) {
    double product = single * twice;
    stop();
    return product + single + twice + __real__ both + __imag__ both + vector[one];
}
F long records(struct pair pair, struct mixed mixed, struct big big, __int128 huge) {
    stop();
    return pair.first + pair.second + mixed.x * mixed.y + mixed.n + big.words[one] + (huge >> one * 60);
}
F int in_memory(int length) {
    int array[3] = {one, 2, 3}, variable[length];
    _Alignas(64) int aligned = 64 * one;
    union both both = {0x01020304 * one};
    struct bits bits = packed;
    static int calls = 40;
    for (int at = 0; at < length; at++) variable[at] = at * 7;
    calls += one;
    keep(array), keep(variable), keep(&aligned), keep(&both), keep(&bits), keep(&packed);
    stop();
    return calls;
}
static inline __attribute__((always_inline)) int inner(int deep) { int doubled = deep * 2; stop(); return doubled + deep; }
static inline __attribute__((always_inline)) int outer(int shallow) { return inner(shallow + one) * shallow; }
F int scopes(int limit) {
    int sum = 0, constant = -5;
    const char *text = "text";
    int *address = &global;
    for (int at = 0; at < limit; at++) {
        int limit = at * one + 100;
        sum += outer(limit) + limit;
    }
    return sum + constant + text[one] + *address;
}
F long derived(int base, long other) {
    long widened = base, sum = other + widened;
    int next = base + 1;
    char narrowed = base;
    stop();
    return base * other;
}
F int dead_argument(int unused, int used) { keep(&one + unused); stop(); return used * one; }
F int listed(int count, ...) {
    va_list list;
    va_start(list, count);
    int first = va_arg(list, int);
    stop();
    return first + count + va_arg(list, int);
}
// The slot is promoted only after the link has inlined `fill`.
void fill(struct mixed *, int);
F int after_inlining(int n) {
    struct mixed promoted;
    fill(&promoted, n);
    stop();
    return promoted.x * promoted.y + promoted.n;
}
__attribute__((weak)) void fill(struct mixed *mixed, int n) { mixed->x = n; mixed->y = n / 2.0f; mixed->n = n + one; }
int main(void) {
    long sum = scalars(-one, 60000 * one, -3 * one, 1l << 40 * one, one, -one, 7 * one, 8 * one, 9 * one);
    sum += reals(1.5f * one, -2.25 * one, __builtin_complex(1.0 * one, 2.0 * one), (floats){1, 2, 3, one});
    sum += records((struct pair){one, -one}, (struct mixed){one, 2.5 * one, one}, (struct big){{one, 2, 3, 4, 5}}, (__int128)one << 100);
    sum += in_memory(3 * one) + scopes(2 * one) + derived(300 * one, -one) + dead_argument(one + 4, one) + listed(2 * one, 21, 22);
    sum += after_inlining(5 * one);
    keep(grid), keep(&global), keep(&per_thread), keep(&ratio);
    stop();
    return sum == 0;
}
