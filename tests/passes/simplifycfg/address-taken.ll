; A block whose address is taken keeps its label, even if it is unreachable.

@labels = constant [2 x ptr] [ptr blockaddress(@f, %taken), ptr blockaddress(@f, %dead)]

; CHECK-LABEL: define void @f(
; CHECK-NEXT: br label %taken
; CHECK: taken:
; CHECK-NEXT: ret void
; CHECK: dead:
; CHECK-NEXT: unreachable
define void @f() {
  br label %plain
plain:
  br label %taken
taken:
  ret void
dead:
  ret void
}
