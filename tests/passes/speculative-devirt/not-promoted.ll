; A call stays single if it must, or if it has no few small targets that can be inlined.

@all = global [7 x ptr] [ptr @a, ptr @b, ptr @c, ptr @weak, ptr @kept, ptr @fast, ptr @plain]

define void @a(i8) { ret void }
define void @b(i8) { ret void }
define void @c(i8) { ret void }
define weak void @weak(i16) { ret void }
define void @kept(i32) noinline { ret void }
define fastcc void @fast(i64) { ret void }
define void @plain(ptr) { ret void }

; CHECK-LABEL: @guaranteed_tail(
; CHECK-NEXT: musttail call void %f(
define void @guaranteed_tail(ptr %f) {
  musttail call void %f(ptr null)
  ret void
}

; CHECK-LABEL: @for_size(
; CHECK-NEXT: call void %f(
define void @for_size(ptr %f) optsize {
  call void %f(ptr null)
  ret void
}

; CHECK-LABEL: @caller(
; CHECK-NEXT: call void %f(i8 0)
; CHECK-NEXT: call void %f(i16 0)
; CHECK-NEXT: call void %f(i32 0)
; CHECK-NEXT: call void %f(i64 0)
; CHECK-NEXT: call void %f(ptr null) [ "kcfi"
; CHECK-NEXT: call void %f(ptr null) #
; CHECK-NEXT: icmp eq ptr %f, @plain
define void @caller(ptr %f) {
  call void %f(i8 0)
  call void %f(i16 0)
  call void %f(i32 0)
  call void %f(i64 0)
  call void %f(ptr null) [ "kcfi"(i32 1) ]
  call void %f(ptr null) noduplicate
  call void %f(ptr null)
  ret void
}

; This makes the calls busy.
define void @drive(ptr %p, i1 %again) {
  br label %loop
loop:
  call void @guaranteed_tail(ptr %p)
  call void @for_size(ptr %p)
  call void @caller(ptr %p)
  br i1 %again, label %loop, label %done
done:
  ret void
}
