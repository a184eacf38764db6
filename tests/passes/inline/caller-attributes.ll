; The caller loses the permissions that the callee did not give, and takes on its demands.

define void @callee() noimplicitfloat "min-legal-vector-width"="512" {
  ret void
}

; CHECK: define void @caller() [[MERGED:#[0-9]+]]
; CHECK-NEXT: ret void
; CHECK: attributes [[MERGED]] = { noimplicitfloat "min-legal-vector-width"="512" }
define void @caller() mustprogress "min-legal-vector-width"="128" "no-nans-fp-math"="true" {
  call void @callee()
  ret void
}
