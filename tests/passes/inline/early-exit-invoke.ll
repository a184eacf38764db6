; The call that stays unwinds to the handler of the invoke that it replaces, and has a location.

declare void @work(i32, i32, i32, i32, i32, i32, i32, i32)
declare i32 @personality(...)

define void @callee(i32 %x) !dbg !4 {
  %is_small = icmp ult i32 %x, 3
  br i1 %is_small, label %fast, label %slow
fast:
  ret void
slow:
  call void @work(i32 %x, i32 %x, i32 %x, i32 %x, i32 %x, i32 %x, i32 %x, i32 %x)
  call void @work(i32 %x, i32 %x, i32 %x, i32 %x, i32 %x, i32 %x, i32 %x, i32 %x)
  call void @work(i32 %x, i32 %x, i32 %x, i32 %x, i32 %x, i32 %x, i32 %x, i32 %x)
  call void @work(i32 %x, i32 %x, i32 %x, i32 %x, i32 %x, i32 %x, i32 %x, i32 %x)
  ret void
}

; CHECK-LABEL: @caller(
; CHECK: icmp ult i32 %x, 3
; CHECK: invoke void @callee(i32 %x)
; CHECK-NEXT: unwind label %pad, !dbg
define i32 @caller(i32 %x) personality ptr @personality !dbg !5 {
entry:
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %next, %again ]
  invoke void @callee(i32 %x) to label %again unwind label %pad, !dbg !DILocation(line: 6, scope: !5)
again:
  %next = add i32 %i, 1
  br label %loop
pad:
  %count = phi i32 [ %i, %loop ]
  %exception = landingpad { ptr, i32 } catch ptr null
  ret i32 %count
}

!llvm.dbg.cu = !{!0}
!llvm.module.flags = !{!2}
!0 = distinct !DICompileUnit(language: DW_LANG_C11, file: !1, emissionKind: FullDebug)
!1 = !DIFile(filename: "a.c", directory: "/")
!2 = !{i32 2, !"Debug Info Version", i32 3}
!3 = !DISubroutineType(types: !{null})
!4 = distinct !DISubprogram(name: "callee", file: !1, line: 4, type: !3, spFlags: DISPFlagDefinition, unit: !0)
!5 = distinct !DISubprogram(name: "caller", file: !1, line: 5, type: !3, spFlags: DISPFlagDefinition, unit: !0)
