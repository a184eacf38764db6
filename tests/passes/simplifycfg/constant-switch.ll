; A switch on a constant goes to its case, or else to the default.

; CHECK-LABEL: @listed(
; CHECK-NEXT: ret i32 3
define i32 @listed() {
  switch i8 3, label %default [ i8 2, label %default
                                i8 3, label %three ]
three:
  ret i32 3
default:
  ret i32 0
}

; CHECK-LABEL: @unlisted(
; CHECK-NEXT: ret i32 0
define i32 @unlisted() {
  switch i8 4, label %default [ i8 3, label %three ]
three:
  ret i32 3
default:
  ret i32 0
}
