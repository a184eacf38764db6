; An acquire or a fence makes other threads' stores visible.

; CHECK: call void @use(i32 %first, i32 %after_acquire, i32 %after_fence)
define void @f(ptr %data, ptr %ready) {
  %first = load i32, ptr %data
  %again = load i32, ptr %data
  %flag = load atomic i32, ptr %ready acquire, align 4
  %after_acquire = load i32, ptr %data
  fence acquire
  %after_fence = load i32, ptr %data
  call void @use(i32 %again, i32 %after_acquire, i32 %after_fence)
  ret void
}

declare void @use(i32, i32, i32)
