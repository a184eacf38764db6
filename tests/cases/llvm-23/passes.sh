# shellcheck shell=bash
# The passes respect what LLVM 23 adds.
# shellcheck source=tests/cases/llvm-23/common.bash
source "$TESTS/cases/llvm-23/common.bash"
files <<'END'
--- attributes.ll
@sink = global i32 0
define internal i32 @plain() { ret i32 1 }
define internal i32 @opaque(i32 %unused) noipa { ret i32 2 }
define internal float @flushes(float %x) denormal_fpenv(preservesign) {
  %half = fmul float %x, 0.5
  ret float %half
}
define void @recursive(i32 %n) {
  store volatile i32 %n, ptr @sink
  call void @recursive(i32 1)
  call void @recursive(i32 2)
  call void @recursive(i32 3)
  store volatile i32 %n, ptr @sink
  ret void
}
define void @large(i32 %n) {
  store volatile i32 %n, ptr @sink
  STORES
  ret void
}
define float @caller(i32 %n, float %x) flatten minsize {
  %one = call i32 @plain()
  %two = call i32 @opaque(i32 7)
  %three = add i32 %one, %two
  call void @large(i32 %three)
  call void @recursive(i32 %n)
  %half = call float @flushes(float %x)
  ret float %half
}
--- bytes.ll
@numbers = internal constant [2 x b8] [b8 40, b8 0]
@two = internal global i32 2
define internal void @copy(ptr %to, ptr %from) {
  %raw = load b64, ptr %from
  store b64 %raw, ptr %to
  ret void
}
define internal ptr @as_pointer(b64 %raw) noinline prefalign(64) {
  %pointer = bitcast b64 %raw to ptr
  ret ptr %pointer
}
define i32 @main() {
  %first = alloca ptr
  %second = alloca b64
  store ptr @two, ptr %first
  call void @copy(ptr %second, ptr %first)
  %raw = load b64, ptr %second
  %pointer = call ptr @as_pointer(b64 %raw)
  store i32 3, ptr %pointer
  %three = load i32, ptr @two
  %bytes = load b16, ptr @numbers
  %short = bitcast b16 %bytes to i16
  %forty = zext i16 %short to i32
  %sum = add i32 %forty, %three
  %status = sub i32 %sum, 43
  ret i32 %status
}
END
sed -i "s/STORES/$(seq -s ' ' -f 'store volatile i32 %g, ptr @sink' 200)/" attributes.ll
ingot opt -passes=ipsccp,deadargelim,inline -S attributes.ll | sed -n '/^define .*@caller/,/^}/p' >caller
lacks '@plain|@large' cat caller
has 'call .*@opaque\(i32 7\)' cat caller
has 'add .*%two' cat caller
has 'call .*@flushes' cat caller
prints 1 grep -c @recursive caller

link_c23 -Wl,bytes.ll,--save-temps -o bytes
./bytes
has 'define .*@as_pointer.* prefalign\(64\)' ingot dis bytes.lto.*.bc -o -
