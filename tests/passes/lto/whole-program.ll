; The flag is never set, so the tracing goes. The rest is inlined and folds to a constant.
; FLAGS: -internalize-public-api-list=main

; CHECK-NOT: @
; CHECK: define i32 @main(
; CHECK-NEXT: ret i32 0
; CHECK-NOT: @
@tracing = global i1 false
@message = constant [6 x i8] c"trace\00"
@operation = global ptr @square

define i32 @square(i32 %x) {
  %is_tracing = load i1, ptr @tracing
  br i1 %is_tracing, label %trace, label %compute
trace:
  call i32 @puts(ptr @message)
  br label %compute
compute:
  %result = mul i32 %x, %x
  ret i32 %result
}

define i32 @main() {
  %function = load ptr, ptr @operation
  %nine = call i32 %function(i32 3)
  %status = sub i32 %nine, 9
  ret i32 %status
}

declare i32 @puts(ptr)
