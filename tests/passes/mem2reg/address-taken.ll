; A slot stays if its address is passed, stored or merged with another.

; CHECK-LABEL: entry:
; CHECK-NEXT: %passed = alloca
; CHECK-NEXT: %stored = alloca
; CHECK-NEXT: %merged = alloca
; CHECK-NEXT: call
define i32 @f(ptr %out, i1 %flag) {
entry:
  %passed = alloca i32
  %stored = alloca i32
  %merged = alloca i32
  %private = alloca i32
  call void @fill(ptr %passed)
  store ptr %stored, ptr %out
  store i32 1, ptr %private
  br i1 %flag, label %other, label %join
other:
  br label %join
join:
  %either = phi ptr [ %merged, %entry ], [ %out, %other ]
  %value = load i32, ptr %either
  ret i32 %value
}

declare void @fill(ptr)
