; An offset from a global becomes a constant, unless each thread has an address of its own.

@shared = global [4 x i32] zeroinitializer
@per_thread = thread_local global [4 x i32] zeroinitializer

; CHECK: call void @use(ptr getelementptr (i8, ptr @shared, i64 8), ptr %per_thread)
define void @f() {
  %shared = getelementptr [4 x i32], ptr @shared, i64 0, i64 2
  %per_thread = getelementptr [4 x i32], ptr @per_thread, i64 0, i64 2
  call void @use(ptr %shared, ptr %per_thread)
  ret void
}

declare void @use(ptr, ptr)
