# shellcheck shell=bash
# -gsplit-dwarf and rustc's -Csplit-debuginfo give .dwo files that gdb and the packagers accept, cold and warm.
python3 - <<'END'
with open("parts.c", "w") as file:
    print("struct point { int x, y; };", file=file)
    for n in range(400):
        steps = "".join(f"p->x = p->x * {n + k + 3} ^ p->y >> {k};" for k in range(6))
        print(f"__attribute__((noinline)) int step{n}(volatile struct point *p) {{ {steps} return p->x; }}", file=file)
    print("__attribute__((noinline)) int all(struct point *p) { return", " + ".join(f"step{n}(p)" for n in range(400)), "; }", file=file)
END
echo 'struct point { int x, y; } origin = {3, 4}; int all(struct point *); int main(int count, char **words) { all(&origin + count - 1); }' >main.c
debug() { gdb -batch -nx -ex 'break step399' -ex run -ex 'print p->y' -ex 'print origin.y' -ex backtrace "$1" 2>&1; }
check() {
    debug "$1" >session
    prints 2 grep -cE '^[$][12] = 4$' session
    has '^#0 +step399 .*parts.c:401' cat session
    has ' main \(.*main.c:1' cat session
}
flags=(-O2 -g -gsplit-dwarf -flto=thin)
cc "${flags[@]}" -c main.c parts.c
link_c "${flags[@]}" main.o parts.o -o app
lacks 'DW_TAG_structure_type' llvm-dwarfdump-22 app
files=(app-dwo/*.dwo)
[ ${#files[@]} -gt 1 ]
check app

# A link that the cache answers writes them too.
for _ in cold warm; do
    rm -r app-dwo
    cc "${flags[@]}" --ld-path="$INGOT" main.o parts.o -o app
    check app
done

# Those of the last link go, and other files stay.
touch app-dwo/app-notes.dwo
sed -i 's/{3, 4}/{5, 4}/' main.c
cc "${flags[@]}" --ld-path="$INGOT" main.c parts.o -o app
rm app-dwo/app-notes.dwo
prints "$(llvm-dwarfdump-22 app | grep -o 'app-dwo/.*dwo' | sort -u)" printf '%s\n' app-dwo/*

llvm-dwp-22 -e app -o app.dwp
llvm-dwarfdump-22 --verify app.dwp
has '"step399"' llvm-dwarfdump-22 app.dwp

echo '#[inline(never)] fn answer(seed: usize) -> usize { std::hint::black_box(seed) * 42 }
fn main() { println!("{}", answer(std::env::args().count())); }' >program.rs
rustc -O -g -Csplit-debuginfo=packed -Clinker-plugin-lto -Clinker=clang-22 -Clink-arg=--ld-path="$INGOT" \
    -Clink-arg=-Wl,--no-rlib-lto program.rs
prints 42 ./program
rm -r program_dwo
has '"answer"' llvm-dwarfdump-22 --debug-str program.dwp
has 'answer \(seed=1\)' gdb -batch -nx -ex 'break program::answer' -ex run ./program
