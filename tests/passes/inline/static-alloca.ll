; A callee's slot moves to the caller's entry, and lives only as long as the call did.

define void @callee() {
  %slot = alloca i32
  call void @use(ptr %slot)
  ret void
}

; CHECK-LABEL: @caller(
; CHECK-NEXT: entry:
; CHECK-NEXT: [[SLOT:%.*]] = alloca i32
; CHECK: loop:
; CHECK-NEXT: call void @llvm.lifetime.start.p0(ptr [[SLOT]])
; CHECK-NEXT: call void @use(ptr [[SLOT]])
; CHECK-NEXT: call void @llvm.lifetime.end.p0(ptr [[SLOT]])
define void @caller(i1 %again) {
entry:
  br label %loop
loop:
  call void @callee()
  br i1 %again, label %loop, label %exit
exit:
  ret void
}

declare void @use(ptr)
