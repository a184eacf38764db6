; Nothing is decided by a value that may be another, may be negative, or may be null.

@absent = extern_weak global i32
@pointer = global ptr @addressed

define weak i32 @replaceable() { ret i32 1 }

; CHECK-LABEL: define i1 @exported(
; CHECK-NEXT: icmp
define i1 @exported(i32 %x) {
  %holds = icmp ult i32 %x, 8
  ret i1 %holds
}

; CHECK-LABEL: define internal i1 @addressed(
; CHECK-NEXT: icmp
define internal i1 @addressed(i32 %x) {
  %holds = icmp ult i32 %x, 8
  ret i1 %holds
}

; CHECK-LABEL: define internal i1 @from_weak(
; CHECK-NEXT: icmp
define internal i1 @from_weak(i32 %x) {
  %holds = icmp ult i32 %x, 8
  ret i1 %holds
}

; CHECK-LABEL: define internal i1 @negative(
; CHECK-NEXT: icmp
define internal i1 @negative(i32 %x) {
  %holds = icmp slt i32 %x, 0
  ret i1 %holds
}

; CHECK-LABEL: define internal i1 @maybe_absent(
; CHECK-NEXT: icmp
define internal i1 @maybe_absent(ptr %x) {
  %holds = icmp eq ptr %x, null
  ret i1 %holds
}

; CHECK-LABEL: define internal i1 @wrapping(
; CHECK-NEXT: icmp
define internal i1 @wrapping(ptr %x) {
  %holds = icmp eq ptr %x, null
  ret i1 %holds
}

; CHECK-LABEL: define internal <2 x i1> @vector(
; CHECK-NEXT: icmp
define internal <2 x i1> @vector(<2 x i32> %x) {
  %holds = icmp ult <2 x i32> %x, splat (i32 8)
  ret <2 x i1> %holds
}

; CHECK-LABEL: define internal i1 @plain(
; CHECK-NEXT: ret i1 true
define internal i1 @plain(i32 %x) {
  %holds = icmp ult i32 %x, 8
  ret i1 %holds
}

define void @caller(ptr %p) {
  call i1 @exported(i32 1)
  call i1 @addressed(i32 1)
  %weak = call i32 @replaceable()
  call i1 @from_weak(i32 %weak)
  call i1 @negative(i32 1)
  call i1 @negative(i32 -1)
  call i1 @maybe_absent(ptr @absent)
  %next = getelementptr i8, ptr %p, i64 8
  call i1 @wrapping(ptr %next)
  call <2 x i1> @vector(<2 x i32> splat (i32 1))
  call i1 @plain(i32 1)
  ret void
}
