; A load reads a constant's initializer: a member, a pointer, or bytes that span members.

@table = constant { i32, [4 x i8], ptr } { i32 7, [4 x i8] c"\01\02\03\04", ptr @f }

; CHECK-LABEL: define void @f(
; CHECK-NEXT: call void @use(i32 7, i16 770, ptr @f)
define void @f() {
  %member = load i32, ptr @table
  %middle = getelementptr i8, ptr @table, i64 5
  %bytes = load i16, ptr %middle
  %last = getelementptr i8, ptr @table, i64 8
  %pointer = load ptr, ptr %last
  call void @use(i32 %member, i16 %bytes, ptr %pointer)
  ret void
}

declare void @use(i32, i16, ptr)
