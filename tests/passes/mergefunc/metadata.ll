; Debug info does not keep two functions apart. Metadata that makes a promise does.

define internal ptr @first(ptr %p) {
  %value = load ptr, ptr %p
  ret ptr %value
}

define internal ptr @described(ptr %p) !dbg !5 {
  %value = load ptr, ptr %p, !dbg !DILocation(line: 1, scope: !5)
  ret ptr %value
}

define internal ptr @never_null(ptr %p) {
  %value = load ptr, ptr %p, !nonnull !{}
  ret ptr %value
}

; CHECK-LABEL: @caller(
; CHECK-NEXT: call ptr @first(
; CHECK-NEXT: call ptr @never_null(
define void @caller(ptr %p) {
  call ptr @described(ptr %p)
  call ptr @never_null(ptr %p)
  ret void
}

!llvm.dbg.cu = !{!0}
!llvm.module.flags = !{!1}
!0 = distinct !DICompileUnit(language: DW_LANG_C11, file: !2, emissionKind: FullDebug)
!1 = !{i32 2, !"Debug Info Version", i32 3}
!2 = !DIFile(filename: "a.c", directory: "/")
!3 = !DISubroutineType(types: !{})
!4 = !DIBasicType(name: "int", size: 32, encoding: DW_ATE_signed)
!5 = distinct !DISubprogram(name: "described", file: !2, type: !3, spFlags: DISPFlagDefinition, unit: !0)
