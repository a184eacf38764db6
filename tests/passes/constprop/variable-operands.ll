; Identities on variables belong to instsimplify.

; CHECK-LABEL: @f(
; CHECK-NEXT: sub i32 %x, %x
; CHECK-NEXT: call void @use(i32 %variable, i32 0)
define void @f(i32 %x) {
  %variable = sub i32 %x, %x
  %constant = sub i32 5, 5
  call void @use(i32 %variable, i32 %constant)
  ret void
}

declare void @use(i32, i32)
