; A definition must dominate its uses.

; ERROR: dominate
define i32 @f(i1 %flag) {
entry:
  br i1 %flag, label %then, label %join
then:
  %value = add i32 1, 2
  br label %join
join:
  ret i32 %value
}
