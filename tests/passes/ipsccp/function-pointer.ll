; A constant callback makes the call direct.

; CHECK-LABEL: @apply(
; CHECK-NEXT: call void @callback()
define internal void @apply(ptr %function) {
  call void %function()
  ret void
}

define void @caller() {
  call void @apply(ptr @callback)
  ret void
}

declare void @callback()
