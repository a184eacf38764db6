# shellcheck shell=bash
# Given the same addresses, lld makes the same bytes of LLVM's object as Ingot does.
# shellcheck source=tests/cases/gpu/hip.bash
source "$TESTS/cases/gpu/hip.bash"
make_hip_stand_in
files <<'END'
--- shapes.hip
struct Shape { __device__ virtual int sides() const = 0; };
struct Square : Shape { __device__ int sides() const override { return 4; } };
struct Line : Shape { __device__ int sides() const override { return 1; } };
extern "C" __device__ void __cxa_pure_virtual() { __builtin_trap(); }
__device__ const char *names[] = {"square", "line"};
__device__ int zeros[5000], *middle = &zeros[77];
__device__ __attribute__((aligned(8192))) int aligned = 1;
__device__ __attribute__((section("own"))) int placed = 2;
extern __device__ int __start_own[];
__device__ __attribute__((weak)) int absent(int);
__device__ int (*chosen)(int) = absent;
template <int N> __device__ __attribute__((noinline)) int count(int n) { return n < N ? n : count<N>(n - 1) * count<N>(n - 2); }
template <int N> __global__ void draw(int *p, Shape **shapes) {
    Square square;
    Line line;
    shapes[0] = &square, shapes[1] = &line;
    *p = shapes[*p]->sides() + *names[*p] + *middle + aligned + *__start_own + count<N>(*p) + (absent ? absent(*p) : 0);
}
int main() { draw<2><<<1, 1>>>(nullptr, nullptr); }
--- order.ll
@log = common protected addrspace(1) global i32 0, align 64
@llvm.global_ctors = appending global [4 x { i32, ptr, ptr }] [
  { i32, ptr, ptr } { i32 65535, ptr @third, ptr null }, { i32, ptr, ptr } { i32 300, ptr @second, ptr null },
  { i32, ptr, ptr } { i32 65535, ptr @fourth, ptr null }, { i32, ptr, ptr } { i32 200, ptr @first, ptr null }]
define internal void @first() { store volatile i32 1, ptr addrspace(1) @log  ret void }
define internal void @second() { store volatile i32 2, ptr addrspace(1) @log  ret void }
define internal void @third() { store volatile i32 3, ptr addrspace(1) @log  ret void }
define internal void @fourth() { store volatile i32 4, ptr addrspace(1) @log  ret void }
END
section_address() { llvm-objdump-22 -h "$1" | awk -v name="$2" '$2 == name { print "0x" $4 }'; }
contents() { llvm-readelf-22 -x "$2" "$1"; }
pointers() { llvm-readelf-22 -r "$1" | awk '/RELATIVE64/ { print $1, $NF }' | sort; }
addresses() { llvm-nm-22 -D --defined-only "$1" | grep -v __start_own; }

for level in -O0 -O2; do
    hip_compile $level -g --offload-arch=gfx1030 shapes.hip
    link_hip shapes.o -Wl,--save-temps -o app
    ours=$(code_object "$(bundle_of app)" gfx1030)
    llvm-readelf-22 --all "$ours" >listing 2>warnings
    test ! -s warnings
    has '_Z4drawILi2EEvPiPP5Shape.kd' llvm-readelf-22 --hash-symbols "$ours"
    llvm-dwarfdump-22 --verify --quiet "$ours"

    for name in .rodata .text .data.rel.ro .data own .got .bss; do
        inputs="*($name $name.*)"
        if [ $name = .text ]; then inputs='*(.text.*) *(.text)'; fi
        if [ $name = .data ]; then inputs='*(.data .data.[!r]*)'; fi
        address=$(section_address "$ours" $name)
        echo "$name ${address:?} : { $inputs }"
    done | sort -k2 >sections
    echo "SECTIONS { $(cat sections) . = 0x100000; .dynsym : { *(.dynsym) } .dynamic : { *(.dynamic) } }" >script
    ld.lld-22 -shared -O0 -z norelro -Bsymbolic -z nodynamic-undefined-weak -T script app.gfx1030.lto.0.o -o theirs
    for name in .rodata .text .data.rel.ro .data own .got .debug_info .debug_line .debug_addr; do
        prints "$(contents theirs $name)" contents "$ours" $name
    done
    test "$(pointers theirs | wc -l)" -gt 4
    prints "$(pointers theirs)" pointers "$ours"
    prints "$(addresses theirs)" addresses "$ours"

    # Every segment can be mapped, with each variable at its alignment.
    llvm-readelf-22 -l "$ours" | awk '$1 == "LOAD" { print $2, $3, $NF }' >segments
    prints 3 wc -l <segments
    while read -r offset address align; do test $((offset % align == address % align && align == 8192)) = 1; done <segments
done

# LLVM adds a kernel that runs the constructors from first to last.
"$INGOT" bundle create order.ll --arch=gfx90a -o order
ours=$(code_object order)
has 'amdgcn.device.init.kd' llvm-nm-22 -D "$ours"
has '^0*[0-9a-f]*[048c]0 0*4 B log$' llvm-nm-22 -DS "$ours"
start=$(section_address "$ours" .init_array)
pointers "$ours" | while read -r place value; do
    if ((0x$place >= start && 0x$place < start + 32)); then llvm-nm-22 "$ours" | grep -E "^0*$value t " | cut -d' ' -f3; fi
done >constructors
prints 'first second third fourth' xargs <constructors
