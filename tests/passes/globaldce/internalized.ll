; Once a link has said which names are public, the others can go.
; FLAGS: -internalize-public-api-list=main

; CHECK-NOT: @unused
; CHECK: define i32 @main(
define void @unused() {
  ret void
}

define i32 @main() {
  ret i32 0
}
