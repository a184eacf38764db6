; What memory holds is known in a block with one predecessor, and not where paths meet.

; CHECK-LABEL: then:
; CHECK-NEXT: store i32 2, ptr %p
; CHECK-LABEL: join:
; CHECK-NEXT: load i32, ptr %p
define i32 @f(ptr %p, i1 %flag) {
entry:
  store i32 1, ptr %p
  br i1 %flag, label %then, label %join
then:
  %one = load i32, ptr %p
  %two = add i32 %one, 1
  store i32 %two, ptr %p
  br label %join
join:
  %result = load i32, ptr %p
  ret i32 %result
}
