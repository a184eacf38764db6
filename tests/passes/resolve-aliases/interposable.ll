; Another definition may replace a weak alias, or the weak function that an alias names.

@weak_alias = weak alias void (), ptr @strong
@alias_of_weak = alias void (), ptr @weak
@strong_alias = alias void (), ptr @strong

define void @strong() {
  ret void
}

define weak void @weak() {
  ret void
}

; CHECK-LABEL: @caller(
; CHECK-NEXT: call void @weak_alias()
; CHECK-NEXT: call void @alias_of_weak()
; CHECK-NEXT: call void @strong()
define void @caller() {
  call void @weak_alias()
  call void @alias_of_weak()
  call void @strong_alias()
  ret void
}
