; A naked function's assembly reads its arguments from registers, and a debugger shows an optnone function's.

; CHECK: define internal void @naked(i32 %unused)
define internal void @naked(i32 %unused) naked {
  call void asm sideeffect "ret", ""()
  unreachable
}

; CHECK: define internal void @unoptimized(i32 %unused)
define internal void @unoptimized(i32 %unused) noinline optnone {
  ret void
}

; CHECK: define internal void @plain()
define internal void @plain(i32 %unused) {
  ret void
}
