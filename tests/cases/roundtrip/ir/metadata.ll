; Plain metadata: tuples, cycles, named lists, module flags, and attachments to functions and instructions.
@global = global i32 0

declare void @callee()

define i32 @attachments(ptr %p, float %x) !prof !20 !section_prefix !21 !own.kind !0 {
entry:
  %a = load i32, ptr %p, !tbaa !10, !range !13, !noundef !0, !alias.scope !14, !noalias !14, !nontemporal !22
  %b = load ptr, ptr %p, !nonnull !0, !align !23, !dereferenceable !23, !invariant.load !0, !invariant.group !0
  %c = fdiv float %x, 3.0, !fpmath !24
  call void @llvm.memcpy.p0.p0.i64(ptr %p, ptr %b, i64 4, i1 false), !tbaa.struct !25
  call void %b(), !callees !26, !prof !27, !annotation !28
  call void @llvm.experimental.noalias.scope.decl(metadata !14)
  %d = call i1 @llvm.type.test(ptr %p, metadata !"type name")
  %e = call i1 @llvm.type.test(ptr %p, metadata !4)
  br label %loop
loop:
  store i32 %a, ptr %p, !llvm.access.group !5, !kind\20with\20spaces !3
  br i1 %d, label %loop, label %done, !llvm.loop !17, !prof !19, !unpredictable !0
done:
  ret i32 %a, !own.kind !29
}

define double @operands(double %x) strictfp {
  %sum = call double @llvm.experimental.constrained.fadd.f64(double %x, double %x, metadata !"round.dynamic", metadata !"fpexcept.strict") strictfp
  %constant = call i1 @llvm.type.test(ptr null, metadata i32 7) strictfp
  ret double %sum, !own.kind !30
}

!empty = !{}
!shapes = !{!0, !1, !2, !3, !4, !5, !6, !7, !0}
!odd\20name\FF = !{!1}
!llvm.module.flags = !{!40, !41, !42, !43, !44, !45, !46, !47}
!llvm.dependent-libraries = !{!28}

!0 = !{}
!1 = !{null, !"", !"bytes \00\FF", i1 true, i128 -1, double 1.0, ptr @global, ptr @callee, ptr null}
!2 = !{[2 x i32] [i32 1, i32 2], ptr getelementptr (i8, ptr @global, i64 1), i32 poison}
!3 = distinct !{!3, !6}
!4 = distinct !{}
!5 = distinct !{}
!6 = !{!7, !3}
!7 = !{!6, !"a cycle of uniqued nodes"}
!10 = !{!11, !11, i64 0}
!11 = !{!"int", !12, i64 0}
!12 = !{!"root"}
!13 = !{i32 0, i32 10, i32 20, i32 30}
!14 = !{!15}
!15 = distinct !{!15, !16, !"scope"}
!16 = distinct !{!16, !"domain"}
!17 = distinct !{!17, !18}
!18 = !{!"llvm.loop.parallel_accesses", !5}
!19 = !{!"branch_weights", !"expected", i32 2000, i32 1}
!20 = !{!"function_entry_count", i64 100}
!21 = !{!"section_prefix", !"hot"}
!22 = !{i32 1}
!23 = !{i64 8}
!24 = !{float 2.5}
!25 = !{i64 0, i64 4, !10}
!26 = !{ptr @callee, ptr @operands}
!27 = !{!"VP", i32 0, i64 10, i64 -123456789, i64 10}
!28 = !{!"m"}
!29 = !{!"only in the first function", !30, i16 99}
!30 = distinct !{!"in both functions"}
!40 = !{i32 1, !"error", i32 1}
!41 = !{i32 2, !"warning", !"text"}
!42 = !{i32 3, !"require", !{!"error", i32 1}}
!43 = !{i32 4, !"override", i32 2}
!44 = !{i32 5, !"append", !28}
!45 = !{i32 6, !"append unique", !0}
!46 = !{i32 7, !"PIE Level", i32 2}
!47 = !{i32 8, !"PIC Level", i32 2}
