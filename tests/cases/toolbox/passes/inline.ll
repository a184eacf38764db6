; RUN: ingot opt -passes=inline -S %s | FileCheck %s --implicit-check-not=@small
; RUN: ingot opt -passes=globaldce,inline -S %s | FileCheck %s --implicit-check-not=@small

define internal i32 @small(i32 %x) {
  %result = add i32 %x, 1
  ret i32 %result
}

define i32 @refused(i32 %x) noinline {
  ret i32 %x
}

define weak i32 @replaceable(i32 %x) {
  ret i32 %x
}

; CHECK-LABEL: @caller(
; CHECK-NEXT: add i32 %x, 1
; CHECK-NEXT: call i32 @refused
; CHECK-NEXT: call i32 @replaceable
; CHECK-NOT: llvm.
define i32 @caller(i32 %x) {
  %a = call i32 @small(i32 %x)
  %b = call i32 @refused(i32 %a)
  %c = call i32 @replaceable(i32 %b)
  ret i32 %c
}
