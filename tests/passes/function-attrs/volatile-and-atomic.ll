; An atomic access synchronizes. A volatile one may also never return.

; CHECK: Function Attrs: nofree nounwind willreturn{{$}}
; CHECK-NEXT: @atomic(ptr %p)
define i32 @atomic(ptr %p) {
  %value = load atomic i32, ptr %p acquire, align 4
  ret i32 %value
}

; CHECK: Function Attrs: nofree nounwind{{$}}
; CHECK-NEXT: @volatile(ptr %p)
define void @volatile(ptr %p) {
  store volatile i32 1, ptr %p
  ret void
}
