; RUN: ingot opt -passes=mem2reg,verify -S %s | FileCheck %s

; CHECK-LABEL: @diamond(
; CHECK-NOT: alloca
; CHECK: [[VALUE:%.*]] = phi i32 {{.*}}[ 2, %other ]
; CHECK-NEXT: ret i32 [[VALUE]]
define i32 @diamond(i1 %flag) {
entry:
  %slot = alloca i32
  store i32 1, ptr %slot
  br i1 %flag, label %other, label %join
other:
  store i32 2, ptr %slot
  br label %join
join:
  %value = load i32, ptr %slot
  ret i32 %value
}

; CHECK-LABEL: @escapes(
; CHECK: alloca
; CHECK: load
define i32 @escapes() {
  %slot = alloca i32
  call void @fill(ptr %slot)
  %value = load i32, ptr %slot
  ret i32 %value
}

declare void @fill(ptr)
