; What a callee does with a pointer counts for its caller.

; CHECK: define void @outer(ptr readonly captures(none) %read, ptr %leaked)
define void @outer(ptr %read, ptr %leaked) {
  call void @inner(ptr %leaked, ptr %read)
  ret void
}

define void @inner(ptr %leaked, ptr %read) {
  %value = load i32, ptr %read
  call void @unknown(ptr %leaked)
  ret void
}

declare void @unknown(ptr)
