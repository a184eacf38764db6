; Nothing follows from the body of an optnone or naked function.

; CHECK: Function Attrs: noinline optnone{{$}}
define void @unoptimized() noinline optnone {
  ret void
}

; CHECK: Function Attrs: naked{{$}}
define void @naked() naked {
  call void asm sideeffect "ret", ""()
  unreachable
}

; CHECK: Function Attrs: {{.*}}nounwind
; CHECK-NEXT: @plain(
define void @plain() {
  ret void
}
