; A load is reused across a call that only reads. A convergent call may be a barrier, past which other threads wrote.

; CHECK: call void @use(i32 %first, i32 %after_write, i32 %after_barrier)
define void @f(ptr %p) {
  %first = load i32, ptr %p
  call void @reads()
  %after_read = load i32, ptr %p
  call void @writes()
  %after_write = load i32, ptr %p
  call void @barrier()
  %after_barrier = load i32, ptr %p
  call void @use(i32 %after_read, i32 %after_write, i32 %after_barrier)
  ret void
}

declare void @reads() memory(read)
declare void @writes()
declare void @barrier() convergent memory(read)
declare void @use(i32, i32, i32)
