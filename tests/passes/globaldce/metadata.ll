; Metadata keeps nothing alive.

; CHECK-NOT: @described
; CHECK: = !{null}
@described = internal global i8 0

!names = !{!0}
!0 = !{ptr @described}
