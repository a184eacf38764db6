; Functions that are nomerge or optnone stay apart.

define internal void @nomerge() nomerge {
  ret void
}

define internal void @nomerge_twin() nomerge {
  ret void
}

define internal void @optnone() noinline optnone {
  ret void
}

define internal void @optnone_twin() noinline optnone {
  ret void
}

define internal void @plain() {
  ret void
}

define internal void @plain_twin() {
  ret void
}

; CHECK-LABEL: @caller(
; CHECK-NEXT: call void @nomerge_twin()
; CHECK-NEXT: call void @optnone_twin()
; CHECK-NEXT: call void @plain()
define void @caller() {
  call void @nomerge_twin()
  call void @optnone_twin()
  call void @plain_twin()
  ret void
}
