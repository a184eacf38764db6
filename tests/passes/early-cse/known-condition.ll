; A branch decides its condition for the blocks that only it leads to.

; CHECK-LABEL: then:
; CHECK-NEXT: call void @use(i32 1)
; CHECK-LABEL: join:
; CHECK-NEXT: select i1 %zero
define i32 @f(i32 %x) {
entry:
  %zero = icmp eq i32 %x, 0
  br i1 %zero, label %then, label %join
then:
  %known = select i1 %zero, i32 1, i32 2
  call void @use(i32 %known)
  br label %join
join:
  %unknown = select i1 %zero, i32 1, i32 2
  ret i32 %unknown
}

declare void @use(i32)
