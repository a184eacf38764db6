# shellcheck shell=bash
# No case of a switch in a loop takes more than one jump to get back to the dispatch.
# shellcheck source=tests/cases/backend/both-targets.bash
source "$TESTS/cases/backend/both-targets.bash"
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
END
evaluates() {
    ours cc -O2 machine.c -o app
    prints 2.75 run ./app abcbeadbf
}
on_both_targets evaluates

target=x86_64
ours cc -O2 machine.c -o app
llvm-objdump-22 --no-show-raw-insn --disassemble-symbols=evaluate app | sed 's/^ *//; s/://' >code
# Every direct jump leads to the indirect one, which comes ahead of all cases but the one that runs into it.
awk '$2 ~ /^jmp/ && $3 ~ /^\*/ { dispatch = $1 }
    dispatch && $2 == "jmp" { jumps++; if (substr($3, 3) "" > dispatch "") forward++ }
    END { exit jumps < 5 || forward }' code
