; A path that does not come back moves, and gets the values that it uses: a phi, an argument and a stack slot.
declare i32 @printf(ptr, ...)
declare void @exit(i32) noreturn
@format = private constant [7 x i8] c"%d %d\0A\00"

; CHECK-LABEL: define internal fastcc i32 @check(
; CHECK: phi i32
; CHECK-NEXT: call fastcc void @[[PART:check.cold[^(]*]](i32 %{{.*}}, i32 %{{.*}}, ptr %{{.*}})
; CHECK-NEXT: unreachable
define internal fastcc i32 @check(i32 %x, i32 %y) norecurse nounwind "frame-pointer"="all" {
entry:
  %slot = alloca i32
  store i32 7, ptr %slot
  switch i32 %x, label %fine [ i32 1, label %fail
                               i32 2, label %two ]
two:
  br label %fail
fail:
  %code = phi i32 [ 10, %entry ], [ 20, %two ]
  %sum = add i32 %code, %y
  %stored = load i32, ptr %slot
  %product = mul i32 %stored, %sum
  call i32 (ptr, ...) @printf(ptr @format, i32 %sum, i32 %product)
  call void @exit(i32 0)
  unreachable
fine:
  ret i32 %y
}

define i32 @main() {
  call fastcc i32 @check(i32 0, i32 1)
  call fastcc i32 @check(i32 2, i32 3)
  ret i32 1
}

; CHECK: define internal fastcc void @[[PART]](i32 %0, i32 %1, ptr %2) {{.*}}#[[ATTRIBUTES:[0-9]+]]
; CHECK-NEXT: add i32 %0, %1
; CHECK-NEXT: load i32, ptr %2
; CHECK: attributes #[[ATTRIBUTES]] = { cold noinline noreturn nounwind "frame-pointer"="all" }
