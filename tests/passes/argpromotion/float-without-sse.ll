; Where a floating-point argument goes depends on the CPU features, so both sides must have the same.

target triple = "x86_64-unknown-linux-gnu"

; CHECK-LABEL: @for_kernel({{ptr|i64}}
define internal i32 @for_kernel(ptr readonly captures(none) %p) {
  %x = load double, ptr %p
  %y = fptosi double %x to i32
  ret i32 %y
}

; CHECK-LABEL: @for_user(double
define internal i32 @for_user(ptr readonly captures(none) %p) {
  %x = load double, ptr %p
  %y = fptosi double %x to i32
  ret i32 %y
}

define i32 @kernel(i64 %bits) "target-features"="-sse,-sse2,-x87" {
  %p = alloca i64
  store i64 %bits, ptr %p
  %y = call i32 @for_kernel(ptr %p)
  ret i32 %y
}

define i32 @user(i64 %bits) {
  %p = alloca i64
  store i64 %bits, ptr %p
  %y = call i32 @for_user(ptr %p)
  ret i32 %y
}
