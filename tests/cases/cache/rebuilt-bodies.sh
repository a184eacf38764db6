# shellcheck shell=bash
# A body that the cache has spared making is materialized when it is needed after all, however it came about.
# shellcheck source=tests/cases/cache/common.bash
source "$TESTS/cases/cache/common.bash"

# link_both OBJECT_OR_FLAG...: with the cache and without.
link_both() {
    cxx --ld-path="$INGOT" "$@" -Wl,--no-lto-cache -o cold
    cxx --ld-path="$INGOT" "$@" -Wl,--time -o app 2>report
    cmp cold app
    [ "$(count 'analyses run')" -gt 0 ]
    does_not_report 'an entry was wrong'
}

# Each function is inlined into the next, more often than the making of bodies may nest.
{
    echo 'define i32 @f0(i32 %x) { %y = mul i32 %x, 3 ret i32 %y }'
    for i in $(seq 3000); do echo "define i32 @f$i(i32 %x) { %y = call i32 @f$((i - 1))(i32 %x) ret i32 %y }"; done
} 2>/dev/null >chain.ll
cc -w -O0 -flto=thin -c chain.ll
for n in 1 2; do
    echo "int f3000(int), printf(const char *, ...); int main(int n, char **v) { printf(\"%d\", f3000(n + $n)); }" >main.c
    cc -O1 -flto=thin -c main.c
    link_both main.o chain.o
    prints $((3 + 3 * n)) ./app
done
reports 'unchanged bodies read'

# Type tests depend on every vtable: a new class must undo a direct call in a file that did not change.
cat >shape.h <<'C'
struct Shape { virtual int sides() const = 0; };
int sides_of(const Shape &);
C
echo 'int sides_of(const Shape &shape) { return shape.sides(); }' >sides.cc
cat >shapes.cc <<'C'
namespace {
struct Square : Shape { int sides() const { return 4; } };
struct Triangle : Shape { int sides() const { return 3; } };
}
extern "C" int printf(const char *, ...);
int main() { printf("%d", sides_of(Square()) MORE); }
C
for check in -fwhole-program-vtables -fsanitize=cfi-vcall,cfi-icall; do
    flags=(-O1 -g -flto=thin -fvisibility=hidden -fno-sanitize-ignorelist "$check" -include shape.h -c)
    cxx "${flags[@]}" sides.cc
    cxx "${flags[@]}" -DMORE= shapes.cc
    link_both shapes.o sides.o
    prints 4 ./app
    cxx "${flags[@]}" '-DMORE=+sides_of(Triangle())' shapes.cc
    link_both shapes.o sides.o
    prints 7 ./app
done
