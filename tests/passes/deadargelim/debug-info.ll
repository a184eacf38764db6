; A debug record keeps no parameter alive, and the variable reads as optimized out.

; CHECK: define internal void @f() !dbg
; CHECK-NEXT: #dbg_value(i32 poison,
define internal void @f(i32 %x) !dbg !5 {
    #dbg_value(i32 %x, !6, !DIExpression(), !7)
  ret void
}

!llvm.dbg.cu = !{!0}
!llvm.module.flags = !{!1}
!0 = distinct !DICompileUnit(language: DW_LANG_C11, file: !2, emissionKind: FullDebug)
!1 = !{i32 2, !"Debug Info Version", i32 3}
!2 = !DIFile(filename: "a.c", directory: "/")
!3 = !DISubroutineType(types: !{})
!4 = !DIBasicType(name: "int", size: 32, encoding: DW_ATE_signed)
!5 = distinct !DISubprogram(name: "f", file: !2, type: !3, spFlags: DISPFlagDefinition, unit: !0)
!6 = !DILocalVariable(name: "x", arg: 1, scope: !5, type: !4)
!7 = !DILocation(line: 1, scope: !5)
