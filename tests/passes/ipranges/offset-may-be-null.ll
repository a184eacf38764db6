; An `inbounds` address may be null if its offset is zero bytes, or if null is a valid address.

; CHECK-LABEL: define internal i1 @empty_element(
; CHECK-NEXT: icmp
define internal i1 @empty_element(ptr %x) {
  %holds = icmp eq ptr %x, null
  ret i1 %holds
}

; CHECK-LABEL: define internal i1 @container(
; CHECK-NEXT: icmp
define internal i1 @container(ptr %x) {
  %holds = icmp eq ptr %x, null
  ret i1 %holds
}

; CHECK-LABEL: define internal i1 @plain(
; CHECK-NEXT: ret i1 false
define internal i1 @plain(ptr %x) {
  %holds = icmp eq ptr %x, null
  ret i1 %holds
}

define void @caller(ptr %p) {
  %same = getelementptr inbounds {}, ptr %p, i64 1
  call i1 @empty_element(ptr %same)
  %field = getelementptr inbounds i8, ptr %p, i64 8
  call i1 @plain(ptr %field)
  ret void
}

define void @kernel(ptr %member) null_pointer_is_valid {
  %start = getelementptr inbounds i8, ptr %member, i64 -8
  call i1 @container(ptr %start)
  ret void
}
