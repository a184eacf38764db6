; A result that is one of several objects is not null.

@a = global i32 0
@b = global i32 0

define ptr @choose(i1 %first) {
  %p = select i1 %first, ptr @a, ptr @b
  ret ptr %p
}

; CHECK-LABEL: @main(
; CHECK-NOT: icmp
; CHECK: ret i32 0
define i32 @main() {
  %p = call ptr @choose(i1 true)
  %null = icmp eq ptr %p, null
  %result = zext i1 %null to i32
  ret i32 %result
}
