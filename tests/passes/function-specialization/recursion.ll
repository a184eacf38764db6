; The clone of a recursive function calls itself.

define void @callback() { ret void }

define void @repeat(ptr %f, i32 %n) {
  call void %f()
  %left = sub i32 %n, 1
  %more = icmp ne i32 %left, 0
  br i1 %more, label %again, label %done
again:
  call void @repeat(ptr %f, i32 %left)
  br label %done
done:
  ret void
}

define i32 @main() {
  call void @repeat(ptr @callback, i32 3)
  ret i32 0
}

; CHECK-LABEL: define internal void @repeat.specialized(
; CHECK-NEXT: call void @callback()
; CHECK: call void @repeat.specialized(ptr @callback,
