; The address of a thread-local variable is not the same everywhere.

@per_thread = thread_local global i32 0
@shared = global i32 0

; CHECK: call void @use(ptr %first, ptr @shared)
define internal void @callee(ptr %first, ptr %second) {
  call void @use(ptr %first, ptr %second)
  ret void
}

define void @caller() {
  call void @callee(ptr @per_thread, ptr @shared)
  ret void
}

declare void @use(ptr, ptr)
