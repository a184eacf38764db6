; Volatile and atomic accesses stay without a user.

; CHECK-LABEL: @f(
; CHECK-NEXT: load volatile
; CHECK-NEXT: load atomic
; CHECK-NEXT: atomicrmw
; CHECK-NEXT: cmpxchg
; CHECK-NEXT: fence
; CHECK-NEXT: ret void
define void @f(ptr %p) {
  %plain = load i32, ptr %p
  %volatile = load volatile i32, ptr %p
  %atomic = load atomic i32, ptr %p acquire, align 4
  %old = atomicrmw add ptr %p, i32 1 monotonic
  %swapped = cmpxchg ptr %p, i32 0, i32 1 seq_cst seq_cst
  fence seq_cst
  ret void
}
