; Equal constants merge, at the larger alignment. Variables, and constants whose address matters, do not.

; CHECK: @first = private constant i32 7, align 16
@first = private constant i32 7, align 4
@twin = private unnamed_addr constant i32 7, align 16
@significant = private constant i32 7, align 4
@variable = private unnamed_addr global i32 7, align 4

; CHECK: call void @use(ptr @first, ptr @first, ptr @significant, ptr @variable)
define void @f() {
  call void @use(ptr @first, ptr @twin, ptr @significant, ptr @variable)
  ret void
}

declare void @use(ptr, ptr, ptr, ptr)
