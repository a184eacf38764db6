; The definition that runs in place of a weak one may return something else.

define weak i32 @weak() {
  ret i32 7
}

define i32 @exact() {
  ret i32 7
}

; CHECK: call void @use(i32 %weak, i32 7)
define void @caller() {
  %weak = call i32 @weak()
  %exact = call i32 @exact()
  call void @use(i32 %weak, i32 %exact)
  ret void
}

declare void @use(i32, i32)
