; A phi has an entry for each predecessor.

; ERROR: phi
define i32 @f(i1 %flag) {
entry:
  br i1 %flag, label %then, label %join
then:
  br label %join
join:
  %value = phi i32 [ 1, %then ]
  ret i32 %value
}
