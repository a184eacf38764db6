# shellcheck shell=bash
# Thumb code at -Oz keeps no constants in registers across a loop. Code for speed in the same link is compiled as ever.
files <<'EOF'
--- work.c
int step(int, int, int, int);
int NAME(int *values, int count, int a, int b) {
    int sum = 0;
    for (int i = 0; i < count; i++) {
        if (values[i] & 1) sum += step(values[i], 70000, a, b);
        else if (values[i] & 2) sum ^= step(a, 80001, 90002, sum);
        else sum -= step(100003, b, 110004, i);
    }
    return sum;
}
--- image.ld
SECTIONS { .small : { *small.o(.text*) } .fast : { *fast.o(.text*) } /DISCARD/ : { *(.ARM.exidx*) } }
EXTERN(small fast)
step = 0x1001;
EOF
cc --target=thumbv7m-none-eabi -flto -Oz -DNAME=small -c work.c -o small.o
cc --target=thumbv7m-none-eabi -flto -O2 -DNAME=fast -c work.c -o fast.o
link() { "$TESTS/checked-link" -T image.ld -e fast --threads=1 "$@"; }
size_of() { llvm-size-22 -A "$2" | awk -v name="$1" '$1 == name { print $2 }'; }
link small.o fast.o -o tuned
link small.o fast.o -mllvm -disable-machine-licm=false -mllvm -disable-constant-hoisting=false -o hoisted
[ "$(size_of .small tuned)" -lt "$(size_of .small hoisted)" ]
[ "$(size_of .fast tuned)" = "$(size_of .fast hoisted)" ]
