; Each volatile load happens, and a volatile store says nothing about the next load.

; CHECK: call void @use(i32 1, i32 %first, i32 %second, i32 %after_store)
define void @f(ptr %p) {
  store i32 1, ptr %p
  %plain = load i32, ptr %p
  %first = load volatile i32, ptr %p
  %second = load volatile i32, ptr %p
  store volatile i32 2, ptr %p
  %after_store = load i32, ptr %p
  call void @use(i32 %plain, i32 %first, i32 %second, i32 %after_store)
  ret void
}

declare void @use(i32, i32, i32, i32)
