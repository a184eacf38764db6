; A handler sees the value that the slot had at each invoke.

; CHECK-LABEL: handler:
; CHECK-NEXT: [[STEP:%.*]] = phi i32 [ 1, %entry ], [ 2, %next ]
; CHECK-NEXT: landingpad
; CHECK: ret i32 [[STEP]]
define i32 @f() personality ptr @personality {
entry:
  %step = alloca i32
  store i32 1, ptr %step
  invoke void @throws() to label %next unwind label %handler
next:
  store i32 2, ptr %step
  invoke void @throws() to label %done unwind label %handler
done:
  ret i32 0
handler:
  %exception = landingpad { ptr, i32 } catch ptr null
  %reached = load i32, ptr %step
  ret i32 %reached
}

declare void @throws()
declare i32 @personality(...)
