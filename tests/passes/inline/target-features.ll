; A callee may need no feature that its caller lacks. A function that names no CPU is compiled for the baseline.

target triple = "x86_64-pc-linux-gnu"

define i32 @plain(i32 %x) {
  %result = add i32 %x, 1
  ret i32 %result
}

define i32 @modern(i32 %x) "target-cpu"="haswell" "target-features"="+avx2" {
  %result = add i32 %x, 2
  ret i32 %result
}

; CHECK-LABEL: @from_clang(
; CHECK-NEXT: add i32 %x, 1
define i32 @from_clang(i32 %x) "target-cpu"="x86-64" "target-features"="+cmov,+cx8,+fxsr,+mmx,+sse,+sse2,+x87" {
  %result = call i32 @plain(i32 %x)
  ret i32 %result
}

; CHECK-LABEL: @by_hand(
; CHECK-NEXT: add i32 %x, 1
; CHECK-NEXT: call i32 @modern
define i32 @by_hand(i32 %x) {
  %a = call i32 @from_clang(i32 %x)
  %b = call i32 @modern(i32 %a)
  ret i32 %b
}

; CHECK-LABEL: @without_sse(
; CHECK-NEXT: call i32 @plain
define i32 @without_sse(i32 %x) "target-cpu"="x86-64" "target-features"="-sse,-sse2" {
  %result = call i32 @plain(i32 %x)
  ret i32 %result
}
