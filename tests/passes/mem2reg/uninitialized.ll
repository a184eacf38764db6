; A slot holds undef before its first store, and its lifetime markers go with it.

; CHECK-LABEL: @f(
; CHECK-NEXT: ret i32 undef
define i32 @f() {
  %slot = alloca i32
  call void @llvm.lifetime.start.p0(ptr %slot)
  %value = load i32, ptr %slot
  call void @llvm.lifetime.end.p0(ptr %slot)
  ret i32 %value
}

declare void @llvm.lifetime.start.p0(ptr)
declare void @llvm.lifetime.end.p0(ptr)
