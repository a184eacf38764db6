; An invoke of the allocator becomes a jump, without its weights or its entry in the landing pad.

declare noalias ptr @malloc(i64) allockind("alloc,uninitialized") allocsize(0) "alloc-family"="malloc"
declare void @free(ptr allocptr captures(none)) allockind("free") "alloc-family"="malloc"
declare void @borrow(ptr captures(none)) nofree
declare i32 @personality(...)

; CHECK-LABEL: @caller(
; CHECK: alloca [8 x i8]
; CHECK-NOT: @malloc
; CHECK: invoke void @borrow(
; CHECK-NOT: @free
; CHECK: ret i32 2
define i32 @caller(i1 %skip) personality ptr @personality {
entry:
  br i1 %skip, label %done, label %allocate
allocate:
  %p = invoke ptr @malloc(i64 8) to label %use unwind label %pad, !prof !0
use:
  invoke void @borrow(ptr %p) to label %release unwind label %pad
release:
  invoke void @free(ptr %p) to label %done unwind label %pad, !prof !0
done:
  ret i32 0
pad:
  %state = phi i32 [ 1, %allocate ], [ 2, %use ], [ 3, %release ]
  %exception = landingpad { ptr, i32 } catch ptr null
  ret i32 %state
}

!0 = !{!"branch_weights", i32 100, i32 1}
