; An invoke of what cannot throw is a call, and its landing pad goes.

; CHECK-LABEL: @f(
; CHECK-NEXT: call void @safe()
; CHECK-NEXT: invoke void @throws()
; CHECK-NOT: %unneeded
; CHECK: %needed = landingpad
define void @f() personality ptr @personality {
  invoke void @safe() to label %next unwind label %first_handler
next:
  invoke void @throws() to label %done unwind label %second_handler
done:
  ret void
first_handler:
  %unneeded = landingpad { ptr, i32 } cleanup
  resume { ptr, i32 } %unneeded
second_handler:
  %needed = landingpad { ptr, i32 } cleanup
  resume { ptr, i32 } %needed
}

declare void @safe() nounwind
declare void @throws()
declare i32 @personality(...)
