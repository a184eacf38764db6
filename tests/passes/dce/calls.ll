; A call goes only if it writes nothing, cannot throw and is sure to return.

declare i32 @pure() memory(read) nounwind willreturn
declare i32 @writes() nounwind willreturn
declare i32 @throws() memory(read) willreturn
declare i32 @loops() memory(read) nounwind

; CHECK-LABEL: define void @f(
; CHECK-NEXT: call i32 @writes()
; CHECK-NEXT: call i32 @throws()
; CHECK-NEXT: call i32 @loops()
; CHECK-NEXT: ret void
define void @f() {
  %a = call i32 @pure()
  %b = call i32 @writes()
  %c = call i32 @throws()
  %d = call i32 @loops()
  ret void
}
