; LLVM rejects `writable` on a parameter that is found not to be written.

; CHECK: define i32 @f(ptr readonly captures(none) dereferenceable(4) %p)
define i32 @f(ptr writable dereferenceable(4) %p) {
  %value = load i32, ptr %p
  ret i32 %value
}
