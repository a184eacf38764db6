; A function that calls `setjmp` or asks for its return address needs a frame of its own.

define void @calls_setjmp(ptr %buffer) alwaysinline {
  call i32 @setjmp(ptr %buffer)
  ret void
}

define ptr @return_address() alwaysinline {
  %address = call ptr @llvm.returnaddress(i32 0)
  ret ptr %address
}

define void @calls_puts(ptr %buffer) alwaysinline {
  call i32 @puts(ptr %buffer)
  ret void
}

; CHECK-LABEL: @caller(
; CHECK-NEXT: call void @calls_setjmp(
; CHECK-NEXT: call ptr @return_address(
; CHECK-NEXT: call i32 @puts(
define void @caller(ptr %buffer) {
  call void @calls_setjmp(ptr %buffer)
  call ptr @return_address()
  call void @calls_puts(ptr %buffer)
  ret void
}

declare i32 @setjmp(ptr) returns_twice
declare i32 @puts(ptr)
declare ptr @llvm.returnaddress(i32)
