; RUN: ingot opt -passes=simplifycfg -S %s | FileCheck %s

; CHECK-LABEL: @decided(
; CHECK-NEXT: entry:
; CHECK-NEXT: ret i32 1
; CHECK-NEXT: }
define i32 @decided() {
entry:
  br i1 true, label %yes, label %no
yes:
  switch i8 3, label %no [ i8 3, label %join ]
no:
  br label %join
join:
  %result = phi i32 [ 1, %yes ], [ 2, %no ]
  ret i32 %result
}
