; A load that stands in for another drops what could make it poison where the other was not.

; CHECK-LABEL: @f(
; CHECK-NEXT: %first = load ptr, ptr %p, align 8{{$}}
; CHECK-NEXT: ret ptr %first
define ptr @f(ptr %p) {
  %first = load ptr, ptr %p, align 8, !nonnull !{}
  %second = load ptr, ptr %p, align 8
  ret ptr %second
}
