; Equal code does not merge across sections, attributes or calling conventions.

define internal void @first() {
  ret void
}

define internal void @twin() {
  ret void
}

define internal void @in_section() section ".init.text" {
  ret void
}

define internal void @for_avx() "target-features"="+avx" {
  ret void
}

define internal fastcc void @fast() {
  ret void
}

; CHECK-LABEL: @caller(
; CHECK-NEXT: call void @first()
; CHECK-NEXT: call void @in_section()
; CHECK-NEXT: call void @for_avx()
; CHECK-NEXT: call fastcc void @fast()
define void @caller() {
  call void @twin()
  call void @in_section()
  call void @for_avx()
  call fastcc void @fast()
  ret void
}
