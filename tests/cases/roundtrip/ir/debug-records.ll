; Every debug record and kind of operand, and instruction locations.
@global = global i32 0

define i32 @records(i32 %a, ptr %p) !dbg !4 {
entry:
    #dbg_value(i32 %a, !10, !DIExpression(), !20)
  %slot = alloca i32, !DIAssignID !30
    #dbg_assign(i1 poison, !11, !DIExpression(), !30, ptr %slot, !DIExpression(), !20)
    #dbg_declare(ptr %p, !12, !DIExpression(DW_OP_deref), !20)
    #dbg_declare_value(ptr %p, !13, !DIExpression(), !20)
  %b = add i32 %a, 1, !dbg !20
  %c = add i32 %b, 1, !dbg !20
  %unlocated = add i32 %c, 1
  %again = add i32 %c, 2, !dbg !20
    #dbg_value(i32 7, !10, !DIExpression(), !20)
    #dbg_value(i32 poison, !10, !DIExpression(DW_OP_LLVM_fragment, 0, 16), !21)
    #dbg_value(ptr @global, !10, !DIExpression(DW_OP_deref), !20)
    #dbg_value(ptr getelementptr (i8, ptr @global, i64 2), !10, !DIExpression(), !20)
    #dbg_value(!{}, !10, !DIExpression(), !20)
    #dbg_value(i32 %later, !10, !DIExpression(), !20)
    #dbg_value(!DIArgList(i32 %a, i32 %later, i64 99, i32 %a), !10, !DIExpression(DW_OP_LLVM_arg, 0, DW_OP_LLVM_arg, 1, DW_OP_plus, DW_OP_LLVM_arg, 2, DW_OP_mul, DW_OP_LLVM_arg, 3, DW_OP_minus, DW_OP_stack_value), !20)
    #dbg_value(!DIArgList(), !10, !DIExpression(DW_OP_constu, 1, DW_OP_stack_value), !20)
  store i32 %b, ptr %slot, !dbg !22, !DIAssignID !31
    #dbg_assign(i32 %b, !11, !DIExpression(), !31, ptr %slot, !DIExpression(DW_OP_plus_uconst, 0), !20)
    #dbg_assign(!DIArgList(i32 %b), !11, !DIExpression(DW_OP_LLVM_arg, 0), !32, ptr poison, !DIExpression(), !20)
    #dbg_assign(i32 0, !11, !DIExpression(), !31, !{}, !DIExpression(), !20)
  br label %loop, !dbg !23
loop:
  %phi = phi i32 [ 0, %entry ], [ %later, %loop ], !dbg !24
    #dbg_label(!14, !21)
    #dbg_value(i32 %phi, !15, !DIExpression(), !25)
  %later = add i32 %phi, 1, !dbg !25
  %done = icmp eq i32 %later, 9, !dbg !27
  br i1 %done, label %exit, label %loop, !dbg !28, !llvm.loop !33
exit:
    #dbg_declare(!{}, !12, !DIExpression(), !20)
  ret i32 %later, !dbg !26
}

define void @inlined(i32 %x) !dbg !5 {
    #dbg_value(!DIArgList(i32 %x, i64 99), !15, !DIExpression(DW_OP_LLVM_arg, 0, DW_OP_LLVM_arg, 1, DW_OP_plus), !29)
  ret void, !dbg !29
}

!llvm.module.flags = !{!0, !7}
!llvm.dbg.cu = !{!1}

!0 = !{i32 2, !"Debug Info Version", i32 3}
!1 = distinct !DICompileUnit(language: DW_LANG_C11, file: !2, emissionKind: FullDebug)
!2 = !DIFile(filename: "a.c", directory: "/src")
!3 = !DIBasicType(name: "int", size: 32, encoding: DW_ATE_signed)
!4 = distinct !DISubprogram(name: "records", scope: !2, file: !2, line: 1, type: !6, spFlags: DISPFlagDefinition, unit: !1, keyInstructions: true)
!5 = distinct !DISubprogram(name: "inlined", scope: !2, file: !2, line: 9, type: !6, spFlags: DISPFlagDefinition, unit: !1)
!6 = !DISubroutineType(types: !{})
!7 = !{i32 7, !"debug-info-assignment-tracking", i1 true}
!10 = !DILocalVariable(name: "value", arg: 1, scope: !4, type: !3)
!11 = !DILocalVariable(name: "assigned", scope: !4, type: !3)
!12 = !DILocalVariable(name: "declared", scope: !4, type: !3)
!13 = !DILocalVariable(name: "declared_value", scope: !4, type: !3)
!14 = !DILabel(scope: !4, name: "loop", file: !2, line: 4)
!15 = !DILocalVariable(name: "inner", scope: !5, type: !3)
!20 = !DILocation(line: 2, column: 3, scope: !4)
!21 = !DILocation(line: 3, column: 4, scope: !4)
!22 = !DILocation(line: 2, column: 3, scope: !4, atomGroup: 1, atomRank: 1)
!23 = !DILocation(line: 2, column: 3, scope: !4, atomGroup: 5000000000, atomRank: 2)
!24 = !DILocation(line: 0, scope: !4)
!25 = !DILocation(line: 10, column: 1, scope: !5, inlinedAt: !26)
!26 = distinct !DILocation(line: 5, column: 6, scope: !4)
!27 = !DILocation(line: 4294967295, column: 65535, scope: !4)
!28 = !DILocation(line: 6, column: 1, scope: !4, isImplicitCode: true)
!29 = !DILocation(line: 11, scope: !5)
!30 = distinct !DIAssignID()
!31 = distinct !DIAssignID()
!32 = distinct !DIAssignID()
!33 = distinct !{!33, !21, !28}
