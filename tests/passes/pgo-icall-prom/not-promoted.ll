; A target is left out if it is cold, rare, unknown, of another type or convention, or promoted already.

declare void @plain()
declare void @other_type(i32)
declare fastcc void @fast()
declare void @twice_returning() returns_twice

; CHECK-LABEL: @caller(
; CHECK-NEXT: call void %f(), !prof
; CHECK-NEXT: call void %f(), !prof
; CHECK-NEXT: call void %f(), !prof
; CHECK-NEXT: call void %f(), !prof
; CHECK-NEXT: call void %f(), !prof
; CHECK-NEXT: call void %f(), !prof
; CHECK-NEXT: call void %f(), !prof
; CHECK-NEXT: icmp eq ptr %f, @plain
define void @caller(ptr %f) {
  call void %f(), !prof !4
  call void %f(), !prof !5
  call void %f(), !prof !6
  call void %f(), !prof !7
  call void %f(), !prof !8
  call void %f(), !prof !9
  call void %f(), !prof !10
  call void %f(), !prof !11
  ret void
}

!llvm.module.flags = !{!0}
!0 = !{i32 1, !"ProfileSummary", !1}
!1 = !{!{!"ProfileFormat", !"InstrProf"}, !{!"DetailedSummary", !{!2, !3}}}
!2 = !{i32 990000, i64 100, i32 1}
!3 = !{i32 999999, i64 5, i32 2}
; plain
!4 = !{!"VP", i32 0, i64 5, i64 514531914480646572, i64 5}
; plain
!5 = !{!"VP", i32 0, i64 1000, i64 514531914480646572, i64 200}
; unknown
!6 = !{!"VP", i32 0, i64 1000, i64 2694950589529166509, i64 1000}
; other_type
!7 = !{!"VP", i32 0, i64 1000, i64 -7651576792230861831, i64 1000}
; fast
!8 = !{!"VP", i32 0, i64 1000, i64 2624070871938290737, i64 1000}
; twice_returning
!9 = !{!"VP", i32 0, i64 1000, i64 2067003689916244463, i64 1000}
; plain
!10 = !{!"VP", i32 0, i64 1000, i64 514531914480646572, i64 -1}
; plain
!11 = !{!"VP", i32 0, i64 1000, i64 514531914480646572, i64 1000}
