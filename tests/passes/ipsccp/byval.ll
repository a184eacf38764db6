; A byval parameter points to a copy, and not to what the caller passed.

@variable = global i32 0

; CHECK-LABEL: @callee(
; CHECK-NEXT: store i32 0, ptr @variable
; CHECK-NEXT: store i32 1, ptr %copy
define internal void @callee(ptr %original, ptr byval(i32) %copy) {
  store i32 0, ptr %original
  store i32 1, ptr %copy
  ret void
}

define i32 @main() {
  call void @callee(ptr @variable, ptr byval(i32) @variable)
  %status = load i32, ptr @variable
  ret i32 %status
}
