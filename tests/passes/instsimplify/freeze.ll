; Only what cannot be poison needs no freeze.

; CHECK: call void @use(i32 7, i32 %argument, i32 %undef)
define void @f(i32 %x) {
  %constant = freeze i32 7
  %argument = freeze i32 %x
  %undef = freeze i32 undef
  call void @use(i32 %constant, i32 %argument, i32 %undef)
  ret void
}

declare void @use(i32, i32, i32)
