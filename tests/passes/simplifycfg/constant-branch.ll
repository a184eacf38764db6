; The branch not taken goes, with its entry in the phi, and the rest becomes one block.

; CHECK-LABEL: @main(
; CHECK-NEXT: entry:
; CHECK-NEXT: ret i32 0
; CHECK-NEXT: }
define i32 @main() {
entry:
  br i1 true, label %yes, label %no
yes:
  br label %join
no:
  br label %join
join:
  %result = phi i32 [ 0, %yes ], [ 1, %no ]
  ret i32 %result
}
