; Memory effects are kept apart by kind. The function's own frame and constants do not count.

@variable = global i32 0
@constant = constant i32 1

; CHECK: Function Attrs: {{.*}} memory(argmem: read)
; CHECK-NEXT: @reads_argument(
define i32 @reads_argument(ptr %p) {
  %value = load i32, ptr %p
  ret i32 %value
}

; CHECK: Function Attrs: {{.*}} memory(write, argmem: none,
; CHECK-NEXT: @writes_global(
define void @writes_global() {
  store i32 1, ptr @variable
  ret void
}

; CHECK: Function Attrs: {{.*}} memory(none)
; CHECK-NEXT: @keeps_to_itself(
define void @keeps_to_itself() {
  %slot = alloca i32
  %value = load i32, ptr @constant
  store i32 %value, ptr %slot
  ret void
}
