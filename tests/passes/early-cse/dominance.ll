; Only a computation that dominates another can replace it.

; CHECK-LABEL: then:
; CHECK-NEXT: %in_then = mul
; CHECK-NEXT: call void @use(i32 %in_entry, i32 %in_then)
; CHECK-LABEL: join:
; CHECK-NEXT: %in_join = mul
define i32 @f(i32 %x, i1 %flag) {
entry:
  %in_entry = add i32 %x, 1
  br i1 %flag, label %then, label %join
then:
  %again = add i32 %x, 1
  %in_then = mul i32 %x, 3
  call void @use(i32 %again, i32 %in_then)
  br label %join
join:
  %in_join = mul i32 %x, 3
  ret i32 %in_join
}

declare void @use(i32, i32)
