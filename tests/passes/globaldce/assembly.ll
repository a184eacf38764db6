; What assembly text names stays.

module asm "jmp in_module_assembly"

; CHECK-NOT: @unnamed
define internal void @unnamed() {
  ret void
}

; CHECK: define internal void @in_module_assembly(
define internal void @in_module_assembly() {
  ret void
}

; CHECK: define internal void @in_inline_assembly(
define internal void @in_inline_assembly() {
  ret void
}

define void @public() {
  call void asm sideeffect "call in_inline_assembly", ""()
  ret void
}
