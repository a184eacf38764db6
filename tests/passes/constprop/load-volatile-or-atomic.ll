; Volatile and atomic loads happen even if the value is known.

@seven = constant i32 7

; CHECK: call void @use(i32 %volatile, i32 %atomic, i32 7)
define void @f() {
  %volatile = load volatile i32, ptr @seven
  %atomic = load atomic i32, ptr @seven acquire, align 4
  %plain = load i32, ptr @seven
  call void @use(i32 %volatile, i32 %atomic, i32 %plain)
  ret void
}

declare void @use(i32, i32, i32)
