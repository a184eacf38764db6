; The most frequent targets are called directly. A static function is known by its name in the profile.

define internal i32 @twice(i32 %x) {
  %y = shl i32 %x, 1
  ret i32 %y
}

define internal i32 @negate(i32 %x) !PGOFuncName !{!"a.c;negate"} {
  %y = sub i32 0, %x
  ret i32 %y
}

define i32 @same(i32 %x) { ret i32 %x }

; CHECK-LABEL: @apply(
; CHECK-NEXT: icmp eq ptr %f, @negate
; CHECK-NEXT: br {{.*}} !prof [[FIRST:![0-9]+]]
; CHECK: call i32 @negate(i32 %x){{$}}
; CHECK: icmp eq ptr %f, @twice
; CHECK-NEXT: br {{.*}} !prof [[SECOND:![0-9]+]]
; CHECK: call i32 @twice(i32 %x){{$}}
; CHECK: call i32 %f(i32 %x){{$}}
; CHECK: [[FIRST]] = !{!"branch_weights", i32 600, i32 400}
; CHECK: [[SECOND]] = !{!"branch_weights", i32 300, i32 100}
define i32 @apply(ptr %f, i32 %x) {
  %y = call i32 %f(i32 %x), !prof !4
  ret i32 %y
}

define i32 @main() {
  %a = call i32 @apply(ptr @twice, i32 3)
  %b = call i32 @apply(ptr @negate, i32 %a)
  %c = call i32 @apply(ptr @same, i32 %b)
  %d = add i32 %c, 6
  ret i32 %d
}

!llvm.module.flags = !{!0}
!0 = !{i32 1, !"ProfileSummary", !1}
!1 = !{!{!"ProfileFormat", !"InstrProf"}, !{!"DetailedSummary", !{!2, !3}}}
!2 = !{i32 990000, i64 100, i32 1}
!3 = !{i32 999999, i64 5, i32 2}
; a.c;negate, twice
!4 = !{!"VP", i32 0, i64 1000, i64 -8812662711080152709, i64 600, i64 -4929062420463572052, i64 300}
