# shellcheck shell=bash
# Code that needs an executable stack is refused unless the output gets one.
files <<'EOF'
--- nested.c
int apply(int (*)(int));
int scaled(int factor) { int scale(int x) { return factor * x; } return apply(scale); }
--- trampoline.ll
target triple = "x86_64-pc-linux-gnu"
declare i32 @apply(ptr)
define internal i32 @scale(ptr nest %frame, i32 %x) {
  %factor = load i32, ptr %frame
  %product = mul i32 %factor, %x
  ret i32 %product
}
define i32 @scaled(i32 %factor) {
  %frame = alloca i32
  %code = alloca [32 x i8], align 16
  store i32 %factor, ptr %frame
  call void @llvm.init.trampoline(ptr %code, ptr @scale, ptr %frame)
  %callee = call ptr @llvm.adjust.trampoline(ptr %code)
  %result = call i32 @apply(ptr %callee)
  ret i32 %result
}
--- main.c
int scaled(int);
int apply(int (*f)(int)) { return f(6); }
int main(void) { return scaled(7) - 42; }
EOF
stack() { llvm-readelf-22 -l "$1" | awk '/GNU_STACK/ { print $7 }'; }
gcc -c nested.c
llvm-as-22 trampoline.ll -o trampoline.o
cc -fPIC -c main.c
for object in nested.o trampoline.o; do
    for flags in -pie -shared -Wl,-z,noexecstack -Wl,-z,execstack,-z,noexecstack; do
        fails link_c main.o $object $flags -o app
        has "$object needs an executable stack" cat errors
        has "-z execstack" cat errors
    done
    link_c main.o $object -Wl,-z,execstack -o app
    prints RWE stack app
    ./app

    # -r hands the request to the next link.
    "$INGOT" -r main.o $object -o both.o
    fails link_c both.o -o app
    has "both.o needs an executable stack" cat errors
    cc -fuse-ld=bfd -no-pie both.o -o app
    ./app
done

# Only what joins the link counts, and an object without the note asks for nothing.
llvm-ar-22 rc libnested.a nested.o
fails link_c main.o libnested.a -o app
has 'libnested.a\(nested.o\) needs' cat errors
echo 'int main(void) {}' >plain.c
echo 'unmarked: ret' >unmarked.s
link_c -flto plain.c unmarked.s trampoline.o libnested.a -Wl,--defsym=apply=0 -o app
prints RW stack app

echo '__asm__(".pushsection .note.GNU-stack, \"x\", @progbits; .popsection");' >asks.c
cc -flto -c asks.c
fails link_c plain.c asks.o -o app
has "needs an executable stack" cat errors
