; A block that is only lent goes on the stack, and the calls that see it are no longer `tail`.

declare noalias ptr @malloc(i64) allockind("alloc,uninitialized") allocsize(0) "alloc-family"="malloc"
declare void @free(ptr allocptr captures(none)) allockind("free") "alloc-family"="malloc"

define void @clear(ptr captures(none) %p) nofree {
  store i32 0, ptr %p
  ret void
}

; CHECK-LABEL: @main(
; CHECK-NEXT: alloca [24 x i8], align 16
; CHECK-NOT: @malloc
; CHECK: {{^}}  call void @clear(
; CHECK-NOT: @free
; CHECK: ret i32
define i32 @main() {
  %p = tail call ptr @malloc(i64 24)
  %field = getelementptr i8, ptr %p, i64 8
  tail call void @clear(ptr %field)
  %x = load i32, ptr %field
  tail call void @free(ptr %p)
  ret i32 %x
}
