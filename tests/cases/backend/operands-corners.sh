# shellcheck shell=bash
# Operands at the edges of what the back end's rules expect.
# shellcheck source=tests/cases/backend/both-targets.bash
source "$TESTS/cases/backend/both-targets.bash"
files <<'END'
--- corners.ll
declare i32 @getpid()

; The divisor less one overflowed.
define i64 @sign_bit_remainder(i64 %x) {
  %rest = urem i64 %x, -9223372036854775808
  ret i64 %rest
}

; The mask is wider than any vector that the back end has, which sent the function to libLLVM.
define i64 @many_lanes(i64 %x) {
  %bytes = bitcast i64 %x to <8 x i8>
  %all = shufflevector <8 x i8> %bytes, <8 x i8> poison, <16 x i32> zeroinitializer
  %last = extractelement <16 x i8> %all, i64 15
  %wide = zext i8 %last to i64
  ret i64 %wide
}

; In the next two, a phi becomes a constant only after its users were folded. Here each use saw another value.
define i64 @frozen_late(i64 %x) {
entry:
  %one = add i64 %x, 1
  %same = add i64 %x, 1
  %never = icmp ne i64 %one, %same
  br i1 %never, label %dead, label %next
next:
  br i1 false, label %dead, label %join
dead:
  br label %join
join:
  %unset = phi i64 [ undef, %next ], [ %x, %dead ]
  %frozen = freeze i64 %unset
  %mixed = xor i64 %frozen, %x
  call i32 @getpid()
  %restored = xor i64 %mixed, %frozen
  ret i64 %restored
}

; The count, whose result goes unused, ran over into the other fields of an AArch64 instruction.
define i64 @shifted_late(i64 %x) {
entry:
  %one = add i64 %x, 1
  %same = add i64 %x, 1
  %never = icmp ne i64 %one, %same
  br i1 %never, label %dead, label %join
dead:
  br label %join
join:
  %count = phi i64 [ -3, %entry ], [ %x, %dead ]
  %shifted = lshr i64 %x, %count
  %is_small = icmp ult i64 %count, %x
  %chosen = select i1 %is_small, i64 %shifted, i64 %x
  ret i64 %chosen
}
--- main.c
#include <stdio.h>
long sign_bit_remainder(long), many_lanes(long), frozen_late(long), shifted_late(long);
int main(void) { printf("%lx %lx %ld %ld\n", sign_bit_remainder(-2), many_lanes(0x1234), frozen_late(5), shifted_late(7)); }
--- declined.ll
define i32 @main() {
  ret i32 0
}
define double @short_exponent(double %x, i16 %power) {
  %result = call double @llvm.ldexp.f64.i16(double %x, i16 %power)
  ret double %result
}
END
check() {
    cc -c main.c
    cc -O0 -flto -Wno-override-module -c corners.ll declined.ll
    for level in 0 2; do
        ours cc main.o corners.o -Wl,--lto-passes=globaldce,--lto-O$level -o app
        prints '7ffffffffffffffe 34 5 7' run ./app
    done
    # The screen let this through, and libLLVM then got the whole partition.
    link_by ingot cc declined.o -rdynamic -lm -o app
    has 'instructions for libLLVM: an intrinsic' cat report
}
on_both_targets check
