# shellcheck shell=bash
# A callee in another file that cannot throw needs no landing pad, and one without effects need not be called.
files <<'EOF'
--- main.cpp
#include <stdio.h>
int quiet(int), loud(int), square(int), spin(int);
struct Guard { ~Guard() { puts("left"); } };
#define APART extern "C" __attribute__((noinline))
APART int around_quiet(int x) { Guard guard; return quiet(x); }
APART int around_loud(int x) { Guard guard; return loud(x); }
APART void discards(int x) { square(x); spin(x); }
int main(int count, char **) {
    discards(count);
    try { around_loud(around_quiet(count)); } catch (int thrown) { printf("%d", thrown); }
}
--- library.cpp
#define APART __attribute__((noinline))
int leaf(int), thrower(int);
APART int quiet(int x) { return leaf(x) + 1; }
APART int loud(int x) { return thrower(x) + 1; }
APART int square(int x) { return leaf(x) * leaf(x + 1); }
volatile int port;
APART int spin(int x) { return port = x; }
--- leaves.cpp
__attribute__((noinline)) int leaf(int x) { return x * 3; }
__attribute__((noinline)) int thrower(int x) { if (x) throw x; return 0; }
EOF
optimized $'left\nleft\n4' main.cpp library.cpp leaves.cpp
lacks landingpad ir around_quiet
has landingpad ir around_loud
lacks square ir discards
has spin ir discards
