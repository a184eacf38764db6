; A variable follows its values out of the slot, in fragments if the slot is split.

; CHECK-LABEL: @f(
; CHECK-NEXT: #dbg_value(i32 %x, !{{[0-9]+}}, !DIExpression(),
; CHECK-NEXT: #dbg_value(i16 1, [[HALVES:![0-9]+]], !DIExpression(DW_OP_LLVM_fragment, 0, 16)
; CHECK-NEXT: #dbg_value(i16 2, [[HALVES]], !DIExpression(DW_OP_LLVM_fragment, 16, 16)
; CHECK-NEXT: ret void
define void @f(i32 %x) !dbg !5 {
  %whole = alloca i32
  %halves = alloca i32
    #dbg_declare(ptr %whole, !6, !DIExpression(), !8)
    #dbg_declare(ptr %halves, !7, !DIExpression(), !8)
  %high = getelementptr i8, ptr %halves, i64 2
  store i32 %x, ptr %whole
  store i16 1, ptr %halves
  store i16 2, ptr %high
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
!6 = !DILocalVariable(name: "whole", scope: !5, type: !4)
!7 = !DILocalVariable(name: "halves", scope: !5, type: !4)
!8 = !DILocation(line: 1, scope: !5)
