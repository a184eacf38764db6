; Volatile and atomic stores stay although nothing reads them.

@plain = internal global i32 0
@volatile = internal global i32 0
@atomic = internal global i32 0

; CHECK-LABEL: @f(
; CHECK-NEXT: store volatile
; CHECK-NEXT: store atomic
define void @f() {
  store i32 1, ptr @plain
  store volatile i32 1, ptr @volatile
  store atomic i32 1, ptr @atomic release, align 4
  ret void
}
