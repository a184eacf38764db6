; A small function is inlined into itself once. One with a stack slot is not.

; CHECK-LABEL: define i32 @sum(
; CHECK-COUNT-2: store volatile
; CHECK-NOT: store volatile
define i32 @sum(i32 %n) {
  store volatile i32 %n, ptr @seen
  %is_last = icmp eq i32 %n, 0
  br i1 %is_last, label %last, label %more
last:
  ret i32 0
more:
  %less = sub i32 %n, 1
  %rest = call i32 @sum(i32 %less)
  %sum = add i32 %rest, %n
  ret i32 %sum
}

; CHECK-LABEL: define i32 @with_slot(
; CHECK: store volatile
; CHECK-NOT: store volatile
define i32 @with_slot(i32 %n) {
  %slot = alloca i32
  store volatile i32 %n, ptr %slot
  %is_last = icmp eq i32 %n, 0
  br i1 %is_last, label %last, label %more
last:
  ret i32 0
more:
  %less = sub i32 %n, 1
  %rest = call i32 @with_slot(i32 %less)
  %sum = add i32 %rest, %n
  ret i32 %sum
}

; CHECK-LABEL: @main(
define i32 @main() {
  %a = call i32 @sum(i32 5)
  %b = call i32 @with_slot(i32 5)
  %result = sub i32 %a, %b
  ret i32 %result
}

@seen = global i32 0
