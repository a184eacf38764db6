; A parameter that only goes round a recursion is unused.

; CHECK: define internal void @walk(i1 %{{[^,]*}})
; CHECK: call void @walk(i1 false)
define internal void @walk(ptr %context, i1 %again) {
  br i1 %again, label %deeper, label %done
deeper:
  call void @walk(ptr %context, i1 false)
  br label %done
done:
  ret void
}

define i32 @main() {
  call void @walk(ptr null, i1 true)
  ret i32 0
}
