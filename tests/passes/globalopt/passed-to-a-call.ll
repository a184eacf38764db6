; A callee leaves a variable constant only if it neither writes through the pointer nor keeps it.

; CHECK: @read = internal unnamed_addr constant
; CHECK: @written = internal unnamed_addr global
; CHECK: @kept = internal global
@read = internal global i32 1
@written = internal global i32 1
@kept = internal global i32 1

define void @f() {
  call void @callee(ptr @read, ptr @written, ptr @kept)
  ret void
}

declare void @callee(ptr readonly captures(none), ptr captures(none), ptr readonly)
