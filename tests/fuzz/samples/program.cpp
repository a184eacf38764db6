// A little of everything that an object can hold.
extern "C" int puts(const char *);
thread_local int count = 3;
struct Guard { ~Guard() { puts("guard"); } } guard;
inline int shared() { return puts("text") + count; }
int (*pointer)() = shared;
__attribute__((weak)) char buffer[40];
namespace space { int get(int n) { return n * 1.37 + buffer[n]; } }
extern "C" int start(int n) { try { return pointer() + space::get(n); } catch (...) { return 0; } }
