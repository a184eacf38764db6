; A clone has a subprogram, scopes and variables of its own.

define void @callback() { ret void }

define void @apply(ptr %f) !dbg !4 {
    #dbg_value(ptr %f, !7, !DIExpression(), !9)
  call void %f(), !dbg !9
  ret void, !dbg !9
}

define void @caller() {
entry:
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %next, %loop ]
  call void @apply(ptr @callback)
  %next = add i32 %i, 1
  %more = icmp ult i32 %next, 4
  br i1 %more, label %loop, label %done
done:
  ret void
}

; CHECK: define internal void @apply.specialized({{.*}} !dbg [[CLONE:![0-9]+]]
; CHECK-NEXT: #dbg_value(ptr @callback, [[VARIABLE:![0-9]+]],
; CHECK: [[CLONE]] = distinct !DISubprogram(name: "apply"
; CHECK: [[VARIABLE]] = !DILocalVariable(name: "f", scope: [[BLOCK:![0-9]+]],
; CHECK: [[BLOCK]] = distinct !DILexicalBlock(scope: [[CLONE]],

!llvm.dbg.cu = !{!0}
!llvm.module.flags = !{!2}
!0 = distinct !DICompileUnit(language: DW_LANG_C11, file: !1, emissionKind: FullDebug)
!1 = !DIFile(filename: "apply.c", directory: "/")
!2 = !{i32 2, !"Debug Info Version", i32 3}
!3 = !DISubroutineType(types: !{null})
!4 = distinct !DISubprogram(name: "apply", file: !1, line: 1, type: !3, spFlags: DISPFlagDefinition, unit: !0, retainedNodes: !{!7})
!6 = !DIBasicType(name: "pointer", size: 64, encoding: DW_ATE_address)
!7 = !DILocalVariable(name: "f", scope: !8, file: !1, line: 2, type: !6)
!8 = distinct !DILexicalBlock(scope: !4, file: !1, line: 2)
!9 = !DILocation(line: 3, scope: !8)
