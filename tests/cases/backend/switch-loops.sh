# shellcheck shell=bash
# No case of a switch in a loop takes more than one jump to get back to the dispatch.
# shellcheck source=tests/cases/backend/debugger.bash
source "$TESTS/cases/backend/debugger.bash"
files <<'END'
--- machine.c
#include <stdio.h>
__attribute__((noinline)) double evaluate(const char *code, double *stack) {
    for (int top = 0;; code++) switch (*code) {
        case 'a': stack[++top] = 1.5; break;
        case 'b': stack[++top] = stack[0]; break;
        case 'c': top--, stack[top] += stack[top + 1]; break;
        case 'd': top--, stack[top] -= stack[top + 1]; break;
        case 'e': top--, stack[top] *= stack[top + 1]; break;
        case 'f': top--, stack[top] /= stack[top + 1]; break;
        default: return stack[top];
    }
}
int main(int n, char **v) { printf("%g\n", evaluate(v[1], (double[9]){n})); }
--- recursive.c
volatile int state;
__attribute__((noinline)) int step(const char *code, int value) {
    switch (*code) {
        case 0: state = 1; break;
        case 1: state += 5; break;
        case 2: state ^= value; break;
        case 3: state -= 77; break;
        case 4: state *= 9; break;
        case 5: return state;
    }
    state = value;
    return step(code + 1, value);
}
char code[] = {5};
int main(int n, char **v) { return step(code, n + 6); }
END
evaluates() {
    ours cc -O2 machine.c -o app
    prints 2.75 run ./app abcbeadbf
    # This loop's entry jumps past cases before it comes to any line.
    ours cc -O2 -g recursive.c -o app
    has 'Breakpoint 1.*, step \(.*value=7\)' debug ./app -ex 'break step' -ex continue
}
on_both_targets evaluates

target=x86_64
ours cc -O2 machine.c -o app
llvm-objdump-22 --no-show-raw-insn --disassemble-symbols=evaluate app | sed 's/^ *//; s/://' >code
# Every direct jump leads to the indirect one, which comes ahead of all cases but the one that runs into it.
awk '$2 ~ /^jmp/ && $3 ~ /^\*/ { dispatch = $1 }
    dispatch && $2 == "jmp" { jumps++; if (substr($3, 3) "" > dispatch "") forward++ }
    END { exit jumps < 5 || forward }' code
