; What `llvm.used` and the list of constructors name stays.

; CHECK-NOT: @unlisted
; CHECK: @listed = internal global
; CHECK: define internal void @constructor(
@unlisted = internal global i8 0
@listed = internal global i8 0
@llvm.used = appending global [1 x ptr] [ptr @listed], section "llvm.metadata"
@llvm.global_ctors = appending global [1 x { i32, ptr, ptr }] [{ i32, ptr, ptr } { i32 1, ptr @constructor, ptr null }]

define internal void @constructor() {
  ret void
}
