; Anything may happen to a variable whose address is stored, returned or in an initializer.

; CHECK: @stored = internal global
; CHECK: @returned = internal global
; CHECK: @in_table = internal global
; CHECK: @read = internal unnamed_addr constant
@stored = internal global i32 1
@returned = internal global i32 1
@in_table = internal global i32 1
@read = internal global i32 1
@table = constant ptr @in_table

define ptr @f(ptr %out) {
  store ptr @stored, ptr %out
  %value = load i32, ptr @read
  ret ptr @returned
}
