; An optnone function gets no constants and gives none.

; CHECK-LABEL: @unoptimized(
; CHECK-NEXT: call void @use(i32 %x, i32 %x)
define internal i32 @unoptimized(i32 %x) noinline optnone {
  call void @use(i32 %x, i32 %x)
  ret i32 7
}

; CHECK-LABEL: @optimized(
; CHECK-NEXT: call void @use(i32 3, i32 3)
define internal i32 @optimized(i32 %x) noinline {
  call void @use(i32 %x, i32 %x)
  ret i32 7
}

; CHECK: call void @use(i32 %unknown, i32 7)
define void @caller() {
  %unknown = call i32 @unoptimized(i32 3)
  %known = call i32 @optimized(i32 3)
  call void @use(i32 %unknown, i32 %known)
  ret void
}

declare void @use(i32, i32)
