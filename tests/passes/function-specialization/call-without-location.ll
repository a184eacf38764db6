; An indirect call needs no location, but a direct call of a function with debug info does.

define void @callback() !dbg !4 { ret void }

define void @apply(ptr %f) !dbg !5 {
  call void %f()
  ret void
}

define i32 @main() {
entry:
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %next, %loop ]
  call void @apply(ptr @callback)
  %next = add i32 %i, 1
  %more = icmp ult i32 %next, 4
  br i1 %more, label %loop, label %done
done:
  ret i32 0
}

; CHECK-LABEL: @apply.specialized({{.*}} {
; CHECK-NEXT: call void @callback(), !dbg

!llvm.dbg.cu = !{!0}
!llvm.module.flags = !{!2}
!0 = distinct !DICompileUnit(language: DW_LANG_C11, file: !1, emissionKind: FullDebug)
!1 = !DIFile(filename: "a.c", directory: "/")
!2 = !{i32 2, !"Debug Info Version", i32 3}
!3 = !DISubroutineType(types: !{null})
!4 = distinct !DISubprogram(name: "callback", file: !1, line: 4, type: !3, spFlags: DISPFlagDefinition, unit: !0)
!5 = distinct !DISubprogram(name: "apply", file: !1, line: 5, type: !3, spFlags: DISPFlagDefinition, unit: !0)
