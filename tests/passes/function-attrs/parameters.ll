; Each pointer is judged by itself: read, written, compared, stored or returned.

; CHECK: define ptr @f(
; CHECK-SAME: ptr readonly captures(none) %read,
; CHECK-SAME: ptr captures(none) %written,
; CHECK-SAME: ptr readonly captures(address) %compared,
; CHECK-SAME: ptr %stored,
; CHECK-SAME: ptr %returned)
define ptr @f(ptr %read, ptr %written, ptr %compared, ptr %stored, ptr %returned) {
  %field = getelementptr i8, ptr %read, i64 4
  %value = load i32, ptr %field
  store ptr %stored, ptr %written
  %is_null = icmp eq ptr %compared, null
  ret ptr %returned
}
