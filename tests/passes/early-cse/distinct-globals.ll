; Two definitions are two objects. A declaration may be another name of either.

@a = global i32 0
@b = global i32 0
@elsewhere = external global i32

; CHECK: call void @use(i32 1, i32 %after_declaration)
define void @f() {
  store i32 1, ptr @a
  store i32 2, ptr @b
  %after_definition = load i32, ptr @a
  store i32 3, ptr @elsewhere
  %after_declaration = load i32, ptr @a
  call void @use(i32 %after_definition, i32 %after_declaration)
  ret void
}

declare void @use(i32, i32)
