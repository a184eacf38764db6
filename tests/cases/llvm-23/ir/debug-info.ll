; A function retains its statics and local types, base types have a place, and a call may name its target's type.
@count = internal global i32 0, !dbg !7

define void @f(ptr %callback) !dbg !3 {
  call void %callback(), !dbg !14, !call_target !15
  ret void, !dbg !14
}

!llvm.dbg.cu = !{!0}
!llvm.module.flags = !{!2}
!0 = distinct !DICompileUnit(sourceLanguageName: DW_LNAME_HIP, file: !1, emissionKind: FullDebug, retainedTypes: !10, dialect: DW_LLVM_LANG_DIALECT_simt)
!1 = !DIFile(filename: "a.c", directory: "/")
!2 = !{i32 2, !"Debug Info Version", i32 3}
!3 = distinct !DISubprogram(name: "f", file: !1, line: 1, type: !4, spFlags: DISPFlagDefinition, unit: !0, retainedNodes: !6)
!4 = !DISubroutineType(types: !5)
!5 = !{null}
!6 = !{!7, !13}
!7 = !DIGlobalVariableExpression(var: !8, expr: !DIExpression())
!8 = distinct !DIGlobalVariable(name: "count", scope: !3, file: !1, line: 2, type: !9, isLocal: true, isDefinition: true)
!9 = !DIBasicType(name: "int", scope: !1, file: !1, line: 7, size: 32, encoding: DW_ATE_signed)
!10 = !{!11, !12}
!11 = !DIFixedPointType(name: "binary", file: !1, line: 8, size: 8, encoding: DW_ATE_signed_fixed, kind: Binary, factor: -4)
!12 = !DIFixedPointType(name: "ratio", scope: !1, file: !1, line: 9, size: 8, encoding: DW_ATE_signed_fixed, kind: Rational, numerator: 12, denominator: 57)
!13 = distinct !DICompositeType(tag: DW_TAG_structure_type, name: "local", scope: !3, file: !1, line: 3, size: 8)
!14 = !DILocation(line: 4, scope: !3)
!15 = !DISubprogram(name: "callback", file: !1, type: !4, spFlags: 0)
