; Inlined code is located in the callee, inlined at the call.

define i32 @callee(i32 %x) !dbg !5 {
    #dbg_value(i32 %x, !DILocalVariable(name: "x", arg: 1, scope: !5, type: !4), !DIExpression(), !7)
  %result = add i32 %x, 1, !dbg !7
  ret i32 %result
}

; CHECK: define i32 @callee({{.*}} !dbg [[CALLEE:![0-9]+]]
; CHECK: define i32 @caller({{.*}} !dbg [[CALLER:![0-9]+]]
; CHECK-NEXT: #dbg_value(i32 %y, {{.*}}, [[INLINED:![0-9]+]])
; CHECK-NEXT: add i32 %y, 1, !dbg [[INLINED]]
; CHECK: [[INLINED]] = !DILocation(line: 2, scope: [[CALLEE]], inlinedAt: [[CALL:![0-9]+]])
; CHECK: [[CALL]] = distinct !DILocation(line: 9, scope: [[CALLER]])
define i32 @caller(i32 %y) !dbg !6 {
  %result = call i32 @callee(i32 %y), !dbg !DILocation(line: 9, scope: !6)
  ret i32 %result
}

!llvm.dbg.cu = !{!0}
!llvm.module.flags = !{!1}
!0 = distinct !DICompileUnit(language: DW_LANG_C11, file: !2, emissionKind: FullDebug)
!1 = !{i32 2, !"Debug Info Version", i32 3}
!2 = !DIFile(filename: "a.c", directory: "/")
!3 = !DISubroutineType(types: !{})
!4 = !DIBasicType(name: "int", size: 32, encoding: DW_ATE_signed)
!5 = distinct !DISubprogram(name: "callee", file: !2, type: !3, spFlags: DISPFlagDefinition, unit: !0)
!6 = distinct !DISubprogram(name: "caller", file: !2, type: !3, spFlags: DISPFlagDefinition, unit: !0)
!7 = !DILocation(line: 2, scope: !5)
