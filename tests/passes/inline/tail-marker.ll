; `tail` promises that a call leaves the frame alone, and after inlining that frame holds the caller's slots.

define void @forward(ptr %p) {
  tail call void @use(ptr %p)
  ret void
}

; CHECK-LABEL: @passes_its_slot(
; CHECK: {{^ +}}call void @use(ptr %slot)
define void @passes_its_slot() {
  %slot = alloca i32
  call void @forward(ptr %slot)
  ret void
}

; CHECK-LABEL: @promises_too(
; CHECK-NEXT: tail call void @use(ptr %p)
define void @promises_too(ptr %p) {
  tail call void @forward(ptr %p)
  ret void
}

declare void @use(ptr)
