; A debug record keeps nothing alive. An address at a constant offset from a live one stays describable.

; CHECK-LABEL: @f(
; CHECK-NEXT: #dbg_value(ptr %p, !{{[0-9]+}}, !DIExpression(DW_OP_plus_uconst, 8, DW_OP_stack_value)
; CHECK-NEXT: #dbg_value(i32 poison,
; CHECK-NEXT: ret void
define void @f(ptr %p, i32 %x) !dbg !5 {
  %field = getelementptr i8, ptr %p, i64 8
    #dbg_value(ptr %field, !6, !DIExpression(), !8)
  %square = mul i32 %x, %x
    #dbg_value(i32 %square, !7, !DIExpression(), !8)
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
!6 = !DILocalVariable(name: "field", scope: !5)
!7 = !DILocalVariable(name: "square", scope: !5, type: !4)
!8 = !DILocation(line: 1, scope: !5)
