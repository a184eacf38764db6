; The personality goes with the last landing pad.

; CHECK: define void @cannot_throw() {
define void @cannot_throw() personality ptr @personality {
  invoke void @callee() nounwind to label %done unwind label %handler
done:
  ret void
handler:
  %exception = landingpad { ptr, i32 } cleanup
  resume { ptr, i32 } %exception
}

; CHECK: define void @can_throw() personality ptr @personality {
define void @can_throw() personality ptr @personality {
  invoke void @callee() to label %done unwind label %handler
done:
  ret void
handler:
  %exception = landingpad { ptr, i32 } cleanup
  resume { ptr, i32 } %exception
}

declare void @callee()
declare i32 @personality(...)
