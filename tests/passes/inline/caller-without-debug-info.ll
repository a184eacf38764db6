; A function without a subprogram can hold neither locations nor variables.

define i32 @callee(i32 %x) !dbg !5 {
    #dbg_value(i32 %x, !6, !DIExpression(), !7)
  %result = add i32 %x, 1, !dbg !7
  ret i32 %result
}

; CHECK-LABEL: @caller(
; CHECK-NEXT: add i32 %y, 1{{$}}
define i32 @caller(i32 %y) {
  %result = call i32 @callee(i32 %y)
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
!6 = !DILocalVariable(name: "x", arg: 1, scope: !5, type: !4)
!7 = !DILocation(line: 2, scope: !5)
