; What an optnone function uses stays as it is, so that a debugger can change it.

; CHECK: @debugged = internal global
; CHECK: @optimized = internal unnamed_addr constant
@debugged = internal global i32 1
@optimized = internal global i32 1

define i32 @unoptimized() noinline optnone {
  %value = load i32, ptr @debugged
  ret i32 %value
}

define i32 @plain() {
  %value = load i32, ptr @optimized
  ret i32 %value
}
