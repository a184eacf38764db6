; A callee is judged by what is left of it with the call's constant arguments.

define void @log(i1 %verbose) {
  br i1 %verbose, label %print, label %done
print:
  call void @work(i32 1, i32 2, i32 3, i32 4, i32 5)
  call void @work(i32 5, i32 4, i32 3, i32 2, i32 1)
  br label %done
done:
  ret void
}

; CHECK-LABEL: @caller(
; CHECK-NEXT: call void @log(i1 true)
; CHECK-NEXT: ret void
define void @caller() {
  call void @log(i1 false)
  call void @log(i1 true)
  ret void
}

declare void @work(i32, i32, i32, i32, i32)
