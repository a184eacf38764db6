; A part keeps its lines under a subprogram of its own, and the call has the line of the failure. Code that never
; runs loses the values that moved.
declare i32 @report(i32)
declare void @abort() noreturn

; CHECK-LABEL: define void @f(
; CHECK-SAME: !dbg ![[PARENT:[0-9]+]]
; CHECK: call void @f.cold{{.*}}, !dbg ![[CALL:[0-9]+]]
; CHECK: call i32 @report(i32 poison)
; CHECK: define internal void @f.cold{{.*}} !dbg ![[PART:[0-9]+]]
; CHECK-NOT: #dbg_value
; CHECK: call void @abort(), !dbg ![[MOVED:[0-9]+]]
; CHECK: ![[CALL]] = !DILocation(line: 3, scope: ![[PARENT]])
; CHECK: ![[MOVED]] = !DILocation(line: 3, scope: ![[PART]])
define void @f(i1 %c, i32 %x) !dbg !3 {
  br i1 %c, label %fail, label %fine
fail:
  %y = add i32 %x, 1, !dbg !6
    #dbg_value(i32 %y, !5, !DIExpression(), !6)
  call i32 @report(i32 %y), !dbg !6
  call void @abort(), !dbg !7
  unreachable
dead:
  call i32 @report(i32 %y), !dbg !6
  br label %fine
fine:
  ret void
}

!llvm.dbg.cu = !{!0}
!llvm.module.flags = !{!2}
!0 = distinct !DICompileUnit(language: DW_LANG_C11, file: !1, emissionKind: FullDebug)
!1 = !DIFile(filename: "f.c", directory: "/")
!2 = !{i32 2, !"Debug Info Version", i32 3}
!3 = distinct !DISubprogram(name: "f", file: !1, line: 1, type: !4, spFlags: DISPFlagDefinition, unit: !0)
!4 = !DISubroutineType(types: !{null})
!5 = !DILocalVariable(name: "y", scope: !3, file: !1, line: 2)
!6 = !DILocation(line: 2, scope: !3)
!7 = !DILocation(line: 3, scope: !3)
