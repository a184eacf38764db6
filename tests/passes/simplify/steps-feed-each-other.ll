; Promotion decides the first branch, which decides the phi, which decides the second branch.

; CHECK-LABEL: @main(
; CHECK-NEXT: entry:
; CHECK-NEXT: ret i32 0
; CHECK-NEXT: }
define i32 @main() {
entry:
  %slot = alloca i32
  store i32 3, ptr %slot
  %value = load i32, ptr %slot
  %is_three = icmp eq i32 %value, 3
  br i1 %is_three, label %join, label %other
other:
  br label %join
join:
  %right = phi i1 [ true, %entry ], [ false, %other ]
  br i1 %right, label %pass, label %fail
pass:
  ret i32 0
fail:
  ret i32 1
}
