; At an invoke, the callee's calls that may throw unwind to the invoke's handler.

define void @callee() {
  call void @safe()
  call void @throws()
  ret void
}

; CHECK-LABEL: @caller(
; CHECK-NEXT: call void @safe()
; CHECK-NEXT: invoke void @throws()
; CHECK-NEXT: unwind label %handler
define i32 @caller() personality ptr @personality {
  invoke void @callee() to label %done unwind label %handler
done:
  ret i32 0
handler:
  %exception = landingpad { ptr, i32 } catch ptr null
  ret i32 1
}

declare void @safe() nounwind
declare void @throws()
declare i32 @personality(...)
