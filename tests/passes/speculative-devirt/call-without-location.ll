; An indirect call needs no location, but a direct call of a function with debug info does.

@hook = global ptr @target

define void @target() !dbg !4 { ret void }

; CHECK-LABEL: @caller(
; CHECK: call void @target(), !dbg
define void @caller(ptr %f) !dbg !5 {
  call void %f()
  ret void
}

; This makes the calls busy.
define void @drive(ptr %p, i1 %again) {
  br label %loop
loop:
  call void @caller(ptr %p)
  br i1 %again, label %loop, label %done
done:
  ret void
}

!llvm.dbg.cu = !{!0}
!llvm.module.flags = !{!2}
!0 = distinct !DICompileUnit(language: DW_LANG_C11, file: !1, emissionKind: FullDebug)
!1 = !DIFile(filename: "a.c", directory: "/")
!2 = !{i32 2, !"Debug Info Version", i32 3}
!3 = !DISubroutineType(types: !{null})
!4 = distinct !DISubprogram(name: "target", file: !1, line: 4, type: !3, spFlags: DISPFlagDefinition, unit: !0)
!5 = distinct !DISubprogram(name: "caller", file: !1, line: 5, type: !3, spFlags: DISPFlagDefinition, unit: !0)
