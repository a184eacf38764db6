; An invoke loses its argument and keeps its two successors.

define internal i32 @callee(i32 %unused) {
  call void @throws()
  ret i32 1
}

; CHECK: invoke void @callee()
; CHECK-NEXT: to label %done unwind label %handler
define void @caller() personality ptr @personality {
  %ignored = invoke i32 @callee(i32 1) to label %done unwind label %handler
done:
  ret void
handler:
  %exception = landingpad { ptr, i32 } cleanup
  resume { ptr, i32 } %exception
}

declare void @throws()
declare i32 @personality(...)
