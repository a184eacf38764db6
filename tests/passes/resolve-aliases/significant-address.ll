; If the alias's address matters, so does its target's.

; CHECK: @compared = internal constant i32 1
; CHECK: @uncompared = internal unnamed_addr constant i32 1
@compared = internal unnamed_addr constant i32 1
@uncompared = internal unnamed_addr constant i32 1
@significant = alias i32, ptr @compared
@insignificant = unnamed_addr alias i32, ptr @uncompared
