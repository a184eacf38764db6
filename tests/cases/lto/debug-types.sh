# shellcheck shell=bash
# One partition describes a type for all. Debug info stays near the size that it has without LTO, and gdb shows each
# file its own types, though others use the same names.

# generate NAME BASE: a file of several partitions, in which every function reaches large and small types of each kind.
generate() {
    local name=$1 base=$2 i
    echo "enum color { RED = $base, $(seq -s, -f "${name}_color%g" 600) };"
    echo "typedef enum { IDLE = $base, $(seq -s, -f "${name}_state%g" 600) } state;"
    echo "typedef union { int ${name}_first; $(seq -f 'char other%g;' 200) } cell;"
    for i in $(seq 100); do echo "typedef struct { int ${name}_$i; } small$i;"; done
    echo "struct item { int ${name}_id; enum color color; state state; cell cell; $(seq 100 | sed 's/.*/small& *s&;/') };"
    echo "static volatile int total = $base;"
    for i in $(seq 300); do
        echo "__attribute__((noinline)) int $name$i(struct item *p) {"
        echo "    return $(seq -s+ -f "(total ^ %g) * p->${name}_id" "$i" $((i + 5))); }"
    done
    echo "static int (*const volatile all[])(struct item *) = { $(seq -s, -f "$name%g" 300) };"
    echo "void run_$name(void) { struct item item = {$base, RED, IDLE, {7}}; for (int i = 0; i < 300; i++) all[i](&item); }"
}
generate left 10 >left.c
generate right 20 >right.c
files <<'EOF'
--- main.c
enum color { RED = 30 } color;
struct item { long native_id; } item;
typedef struct item state, cell;
state idle;
cell one;
void run_left(void), run_right(void);
int main(void) { run_left(); run_right(); }
EOF
size() { llvm-size-22 -A "$1" | awk '$1 ~ /^.debug_(info|str_offsets)$/ { sum += $2 } END { print sum }'; }
is_small() { [ "$(size "$1")" -le $(($(size native) * 3 / 2)) ]; }

# What gdb says in the first, a middle and the last partition of each file.
session() {
    local commands=() function
    for function in left{1,150,300} right{1,150}; do commands+=(-ex "break $function"); done
    commands+=(-ex "break right.c:$(grep -n 'int right300' right.c | cut -d: -f1)")
    commands+=(-ex run)
    for function in 1 2 3 4 5 6; do
        commands+=(-ex 'print *p' -ex 'print (int)RED' -ex 'print (int)IDLE' -ex 'print total' -ex 'ptype struct item')
        commands+=(-ex 'ptype cell' -ex 'ptype small77' -ex 'print (enum color)22' -ex continue)
    done
    gdb -nx -batch "${commands[@]}" "$1" 2>&1 |
        sed -E '/^(Breakpoint [0-9]+ at|\[)/d; s/0x[0-9a-f]+//g; s/p(=p)?@entry=/p=/'
}
is_right() {
    llvm-dwarfdump-22 --verify --quiet "$1"
    is_small "$1"
    session "./$1" >actual
    diff expected actual
}

cc -g -c main.c
for version in -gdwarf-4 '-g -gdwarf64' -gdwarf-5; do
    read -ra version <<<"$version"
    cc -O1 "${version[@]}" main.o left.c right.c -fuse-ld=lld -o native
    session ./native >expected
    has 'right_id = 20, color = RED, state = IDLE, cell = \{right_first = 7' cat expected
    cc -O1 "${version[@]}" -flto=thin -c left.c right.c
    link_c main.o left.o right.o -Wl,--time,--gc-sections -o app 2>report
    has '^ *([6-9]|[1-9][0-9]) +partitions$|partitions +([6-9]|[1-9][0-9])$' cat report
    is_right app
done

# Relocatable outputs refer to their own types, whoever links them.
"$INGOT" -r left.o -o left.r.o
"$INGOT" -r right.o -o right.r.o
cc -fuse-ld=lld main.o left.r.o right.r.o -Wl,--gc-sections -o joined
is_right joined

# So do the objects that the plugin gives to other linkers. GNU ld's merged strings never satisfy llvm-dwarfdump.
for linker in bfd gold; do
    INGOT_CC=clang-22 XDG_DATA_HOME=$PWD/.data "$INGOT" cc -fuse-ld=$linker main.o left.o right.o -Wl,--gc-sections -o hosted
    is_small hosted
    session ./hosted >actual
    diff expected actual
done

# Stored bitcode has whole types, which are shared again when it is compiled.
link_c main.o left.o right.o -Wl,--store-bitcode -o stored
"$INGOT" retarget stored --cpu x86-64-v2 -o moved
is_right moved

# In C++, the same goes for enums and for classes without a name.
cp left.c left.cpp
echo 'void run_left(); int main() { run_left(); }' >main.cpp
cxx -O1 -g main.cpp left.cpp -fuse-ld=lld -o native
link_cxx -O1 -g -flto main.cpp left.cpp -o app
llvm-dwarfdump-22 --verify --quiet app
prints 1 grep -c '"left_color600"' <(llvm-dwarfdump-22 app)
has 'left_id = 10, color = RED, state = IDLE, cell = \{left_first = 7' \
    gdb -nx -batch -ex 'break left300' -ex run -ex 'print *p' ./app

# And so it does for Rust's types.
{
    echo "pub enum Shape { Dot, Line(u32), $(seq -s, -f 'Other%g { sides: u8 }' 50) }"
    for i in $(seq 300); do
        echo "#[unsafe(no_mangle)] pub fn rust$i(shape: &Shape, total: *const u32) -> u32 { unsafe {"
        echo "    matches!(shape, Shape::Dot) as u32 + $(seq -s+ -f '(total.read_volatile() ^ %g) * 3' "$i" $((i + 5))) } }"
    done
    echo "#[unsafe(no_mangle)] pub extern \"C\" fn main() -> i32 { let all = [$(seq -s, -f 'rust%g' 300)];"
    echo '    for each in std::hint::black_box(all) { each(&Shape::Line(5), &1); } 0 }'
} >shapes.rs
rustc --edition 2024 -O -g -Cpanic=abort -Clinker-plugin-lto --crate-type lib --emit obj=shapes.o shapes.rs
link_c shapes.o -o app
llvm-dwarfdump-22 --verify --quiet app
prints 1 grep -c 'DW_AT_name.*"Shape"' <(llvm-dwarfdump-22 app)
has 'shapes::Shape::Line\(5\)' gdb -nx -batch -ex 'break rust300' -ex run -ex 'print *shape' ./app
