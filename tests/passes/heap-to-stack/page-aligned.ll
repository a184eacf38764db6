; `valloc` has the attributes of `malloc`, but its block is aligned to a page.

declare noalias ptr @malloc(i64) allockind("alloc,uninitialized") allocsize(0) "alloc-family"="malloc"
declare void @free(ptr allocptr captures(none)) allockind("free") "alloc-family"="malloc"
declare noalias ptr @valloc(i64) allockind("alloc,uninitialized") allocsize(0) "alloc-family"="malloc"
declare void @borrow(ptr captures(none)) nofree

; CHECK-LABEL: define void @paged(
; CHECK-NEXT: call ptr @
define void @paged(i64 %n) {
  %p = call ptr @valloc(i64 64)
  call void @borrow(ptr %p)
  call void @free(ptr %p)
  ret void
}

; CHECK-LABEL: define void @plain(
; CHECK-NEXT: alloca
define void @plain(i64 %n) {
  %p = call ptr @malloc(i64 8)
  call void @borrow(ptr %p)
  call void @free(ptr %p)
  ret void
}
