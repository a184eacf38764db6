; A call that the profile counts as hot is inlined, though its loop is seldom entered.

declare void @work(i32, i32, i32, i32, i32)

define void @callee() {
  call void @work(i32 1, i32 2, i32 3, i32 4, i32 5)
  call void @work(i32 5, i32 4, i32 3, i32 2, i32 1)
  ret void
}

; CHECK-LABEL: @caller(
; CHECK: call void @callee()
; CHECK: loop:
; CHECK-NEXT: call void @work(
define void @caller(i1 %rare, i1 %again) !prof !0 {
  br i1 %rare, label %seldom, label %done, !prof !1
seldom:
  call void @callee()
  br label %loop
loop:
  call void @callee()
  br i1 %again, label %loop, label %done, !prof !2
done:
  ret void
}

!0 = !{!"function_entry_count", i64 1000}
!1 = !{!"branch_weights", i32 1, i32 999}
!2 = !{!"branch_weights", i32 100000, i32 1}

!llvm.module.flags = !{!3}
!3 = !{i32 1, !"ProfileSummary", !{!{!"ProfileFormat", !"InstrProf"}, !{!"DetailedSummary", !{!4, !5}}}}
!4 = !{i32 990000, i64 5000, i32 1}
!5 = !{i32 999999, i64 10, i32 3}
