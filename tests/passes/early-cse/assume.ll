; An assumption writes nothing, and one of `true` says nothing.

; CHECK-LABEL: @f(
; CHECK-NEXT: store
; CHECK-NEXT: call void @llvm.assume(i1 %flag)
; CHECK-NEXT: ret i32 1
define i32 @f(ptr %p, i1 %flag) {
  store i32 1, ptr %p
  call void @llvm.assume(i1 true)
  call void @llvm.assume(i1 %flag)
  %value = load i32, ptr %p
  ret i32 %value
}

declare void @llvm.assume(i1)
