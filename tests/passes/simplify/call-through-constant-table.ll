; A function pointer from a constant table makes the call direct.

@table = constant [2 x ptr] [ptr @first, ptr @second]

; CHECK-LABEL: define void @f(
; CHECK-NEXT: call void @second()
define void @f() {
  %entry = getelementptr ptr, ptr @table, i64 1
  %target = load ptr, ptr %entry
  call void %target()
  ret void
}

declare void @first()
declare void @second()
