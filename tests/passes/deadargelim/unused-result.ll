; A result that no caller uses goes, with the attributes and metadata that describe it.

; CHECK: define internal void @callee(ptr %p)
; CHECK: ret void
define internal nonnull ptr @callee(ptr returned %p) {
  store i32 1, ptr %p
  ret ptr %p
}

; CHECK: call void @callee(ptr %p){{$}}
define void @caller(ptr %p) {
  %ignored = call nonnull ptr @callee(ptr returned %p), !annotation !{!"result"}
  ret void
}
