; Attributes that decide how all of a function's code is instrumented or computed must match.

define void @sanitized() sanitize_address {
  ret void
}

define void @strict() strictfp {
  ret void
}

define void @flushes_denormals() "denormal-fp-math"="preserve-sign" {
  ret void
}

; CHECK-LABEL: @plain_caller(
; CHECK-NEXT: call void @sanitized()
; CHECK-NEXT: call void @strict()
; CHECK-NEXT: call void @flushes_denormals()
define void @plain_caller() {
  call void @sanitized()
  call void @strict()
  call void @flushes_denormals()
  ret void
}

; CHECK-LABEL: @sanitized_caller(
; CHECK-NEXT: ret void
define void @sanitized_caller() sanitize_address {
  call void @sanitized()
  ret void
}
