; A noalias parameter becomes an alias scope, and each copy gets its own.

define void @copy(ptr noalias %to, ptr %from) {
  %value = load i32, ptr %from
  store i32 %value, ptr %to
  ret void
}

; CHECK-LABEL: @caller(
; CHECK-NEXT: call void @llvm.experimental.noalias.scope.decl(metadata [[FIRST:![0-9]+]])
; CHECK-NEXT: load i32, ptr %b, align 4, !noalias [[FIRST]]
; CHECK-NEXT: store i32 {{.*}}, ptr %a, align 4, !alias.scope [[FIRST]]
; CHECK-NOT: [[FIRST]]{{\)?$}}
; CHECK: store i32 {{.*}}, ptr %c, align 4, !alias.scope
; CHECK-NOT: [[FIRST]]{{$}}
; CHECK: ret void
define void @caller(ptr %a, ptr %b, ptr %c, ptr %d) {
  call void @copy(ptr %a, ptr %b)
  call void @copy(ptr %c, ptr %d)
  ret void
}
