; RUN: ingot opt -passes=globaldce -S %s | FileCheck %s --implicit-check-not=@dead
; RUN: ingot opt -passes=globaldce -internalize-public-api-list=main -S %s | FileCheck %s --check-prefix=LINKED

module asm "jmp in_assembly"

; CHECK: @listed =
@listed = internal global i8 0
@llvm.used = appending global [1 x ptr] [ptr @listed], section "llvm.metadata"
@dead.table = internal constant ptr @dead.cycle

define internal void @dead.cycle() {
  call void @dead.declaration(ptr @dead.table)
  ret void
}

declare void @dead.declaration(ptr)

define linkonce_odr void @dead.template() {
  ret void
}

; CHECK: @in_assembly(
define internal void @in_assembly() {
  ret void
}

; CHECK: @public(
; LINKED-NOT: @public(
define void @public() {
  ret void
}

; LINKED: @main(
define void @main() {
  ret void
}

; CHECK: = !{null}
!names = !{!0}
!0 = !{ptr @dead.table}
