; Callers use a result that is always the same. The call stays for its side effects.

define i32 @store(ptr %p, i1 %flag) {
  br i1 %flag, label %write, label %skip
write:
  store i32 1, ptr %p
  ret i32 7
skip:
  ret i32 7
}

; CHECK-LABEL: @caller(
; CHECK-NEXT: call i32 @store(
; CHECK-NEXT: ret i32 7
define i32 @caller(ptr %p, i1 %flag) {
  %result = call i32 @store(ptr %p, i1 %flag)
  ret i32 %result
}
