; Each callback that busy calls pass gets one clone, which calls it directly. The original stays for other callers.

; CHECK-LABEL: define i32 @apply(
; CHECK-NEXT: call i32 %step(
define i32 @apply(ptr %step, i32 %x) {
  %y = call i32 %step(i32 %x)
  ret i32 %y
}

define i32 @twice(i32 %x) {
  %y = shl i32 %x, 1
  ret i32 %y
}

define i32 @negate(i32 %x) {
  %y = sub i32 0, %x
  ret i32 %y
}

; CHECK-LABEL: @main(
; CHECK: %a = call i32 @apply.specialized(ptr @twice, i32 %i)
; CHECK-NEXT: call i32 @apply.specialized.1(ptr @negate,
; CHECK-NEXT: call i32 @apply.specialized(ptr @twice,
; CHECK: %once = call i32 @apply(ptr @negate,
define i32 @main() {
entry:
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %next, %loop ]
  %a = call i32 @apply(ptr @twice, i32 %i)
  %b = call i32 @apply(ptr @negate, i32 %a)
  %c = call i32 @apply(ptr @twice, i32 %b)
  %next = add i32 %i, 1
  %more = icmp ult i32 %next, 4
  br i1 %more, label %loop, label %done
done:
  %once = call i32 @apply(ptr @negate, i32 %c)
  %d = sub i32 %once, 12
  ret i32 %d
}

; CHECK-LABEL: define internal i32 @apply.specialized(
; CHECK-NEXT: call i32 @twice(
; CHECK-LABEL: define internal i32 @apply.specialized.1(
; CHECK-NEXT: call i32 @negate(
