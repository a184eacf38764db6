; A block stays unless it is small, plain, freed here, and out of reach afterwards.

@kept = global ptr null

declare noalias ptr @malloc(i64) allockind("alloc,uninitialized") allocsize(0) "alloc-family"="malloc"
declare void @free(ptr allocptr captures(none)) allockind("free") "alloc-family"="malloc"
declare ptr @calloc(i64, i64) allockind("alloc,zeroed") allocsize(0, 1) "alloc-family"="malloc"
declare ptr @aligned_alloc(i64 allocalign, i64) allockind("alloc,uninitialized,aligned") allocsize(1) "alloc-family"="malloc"
declare void @delete(ptr allocptr) allockind("free") "alloc-family"="new"
declare void @borrow(ptr captures(none)) nofree
declare void @keep(ptr) nofree
declare void @consume(ptr captures(none))
declare i32 @setjmp(ptr) returns_twice

; CHECK-LABEL: define void @large(
; CHECK-NEXT: call ptr @
define void @large(i64 %n) {
  %p = call ptr @malloc(i64 257)
  call void @borrow(ptr %p)
  call void @free(ptr %p)
  ret void
}

; CHECK-LABEL: define void @variable(
; CHECK-NEXT: call ptr @
define void @variable(i64 %n) {
  %p = call ptr @malloc(i64 %n)
  call void @borrow(ptr %p)
  call void @free(ptr %p)
  ret void
}

; CHECK-LABEL: define void @zeroed(
; CHECK-NEXT: call ptr @
define void @zeroed(i64 %n) {
  %p = call ptr @calloc(i64 1, i64 8)
  call void @borrow(ptr %p)
  call void @free(ptr %p)
  ret void
}

; CHECK-LABEL: define void @overaligned(
; CHECK-NEXT: call ptr @
define void @overaligned(i64 %n) {
  %p = call ptr @aligned_alloc(i64 64, i64 64)
  call void @borrow(ptr %p)
  call void @free(ptr %p)
  ret void
}

; CHECK-LABEL: define void @not_built_in(
; CHECK-NEXT: call ptr @
define void @not_built_in(i64 %n) {
  %p = call ptr @malloc(i64 8) nobuiltin
  call void @borrow(ptr %p)
  call void @free(ptr %p)
  ret void
}

; CHECK-LABEL: define void @stored(
; CHECK-NEXT: call ptr @
define void @stored(i64 %n) {
  %p = call ptr @malloc(i64 8)
  store ptr %p, ptr @kept
  call void @free(ptr %p)
  ret void
}

; CHECK-LABEL: define void @captured(
; CHECK-NEXT: call ptr @
define void @captured(i64 %n) {
  %p = call ptr @malloc(i64 8)
  call void @keep(ptr %p)
  call void @free(ptr %p)
  ret void
}

; CHECK-LABEL: define void @maybe_freed(
; CHECK-NEXT: call ptr @
define void @maybe_freed(i64 %n) {
  %p = call ptr @malloc(i64 8)
  call void @consume(ptr %p)
  call void @free(ptr %p)
  ret void
}

; CHECK-LABEL: define void @leaked(
; CHECK-NEXT: call ptr @
define void @leaked(i64 %n) {
  %p = call ptr @malloc(i64 8)
  call void @borrow(ptr %p)
  call void @free(ptr null)
  ret void
}

; CHECK-LABEL: define void @other_family(
; CHECK-NEXT: call ptr @
define void @other_family(i64 %n) {
  %p = call ptr @malloc(i64 8)
  call void @borrow(ptr %p)
  call void @delete(ptr %p)
  ret void
}

; CHECK-LABEL: define void @jumps(
; CHECK-NEXT: call ptr @
define void @jumps(i64 %n) {
  %p = call ptr @malloc(i64 8)
  call void @borrow(ptr %p)
  call i32 @setjmp(ptr @kept)
  call void @free(ptr %p)
  ret void
}

; CHECK-LABEL: define void @recursive(
; CHECK-NEXT: call ptr @
define void @recursive(i64 %n) {
  %p = call ptr @malloc(i64 8)
  call void @borrow(ptr %p)
  call void @recursive(i64 0)
  call void @free(ptr %p)
  ret void
}

; CHECK-LABEL: define void @sanitized(
; CHECK-NEXT: call ptr @
define void @sanitized(i64 %n) sanitize_address {
  %p = call ptr @malloc(i64 8)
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
