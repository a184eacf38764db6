; A call through a chain of aliases becomes direct, and so does a reference from data.

; CHECK: @table = constant ptr @target
@table = constant ptr @outer
@outer = alias void (), ptr @inner
@inner = internal alias void (), ptr @target

define void @target() {
  ret void
}

; CHECK-LABEL: @caller(
; CHECK-NEXT: call void @target()
define void @caller() {
  call void @outer()
  ret void
}
