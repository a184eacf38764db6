# shellcheck shell=bash
# Each level gives libLLVM the functions that the manual says, and the program runs alike.
files <<'END'
--- main.c
#include <stdio.h>
#define APART __attribute__((noinline))
struct node { struct node *next; int value; };
APART int search(struct node *node, int value) {
    while (node && node->value != value) node = node->next;
    return node != 0;
}
APART void kernel(int *values, int count) {
    for (int i = 0; i < count; i++) values[i] = values[i] * 3 + i;
}
#define OP(n) case n: [[clang::nomerge]] state = state * (2 * n + 3) + printf("%.*s", n % 2, "."); break;
#define OPS(n) OP(n##0) OP(n##1) OP(n##2) OP(n##3) OP(n##4) OP(n##5) OP(n##6) OP(n##7) OP(n##8) OP(n##9)
APART unsigned interpreter(const char *code) {
    for (unsigned state = 1;; code++) switch (*code) {
        OPS(4) OPS(5) OPS(6) OPS(7) OPS(8) OPS(9) OPS(10)
        default: return state;
    }
}
APART __attribute__((hot)) int hot(int x) { return printf("%d\n", x); }
APART __attribute__((cold)) int cold(int x) { return printf("%x\n", x); }
int main(int n, char **v) {
    int values[99] = {n};
    struct node last = {0, n}, first = {n ? &last : 0, 7};
    for (int i = 0; i < n; i++) {
        kernel(values, 97 + n);
        hot(values[50] + search(&first, n));
        cold(interpreter(v[1]));
    }
}
END
cc -O2 main.c -o native
cc -O2 -flto -c main.c
# left_to_llvm OPTION...: which of the five functions libLLVM compiles.
left_to_llvm() {
    link_c main.o -Wl,--lto-report=report.json "$@" -o app
    [ "$(./app ABCabc)" = "$(./native ABCabc)" ] || return
    python3 - <<'END'
import json
backends = {it["name"]: it.get("backend") for it in json.load(open("report.json"))["symbols"]}
print(*(name for name in ["search", "kernel", "interpreter", "hot", "cold"] if backends[name] != "ingot"))
END
}
# clang marks a cold function as it does one built with -Os.
prints 'kernel interpreter hot cold' left_to_llvm
prints 'search kernel interpreter hot' left_to_llvm -Wl,--lto-O3
prints '' left_to_llvm -Wl,--lto-O1
prints '' left_to_llvm -Wl,--lto-O3,--lto-backend=ingot
prints 'search kernel interpreter hot cold' left_to_llvm -Wl,--lto-O1,--lto-backend=llvm
