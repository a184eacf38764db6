; Functions stay apart if they are not for size, may be replaced, or differ in what must be a constant.

@own_a = thread_local global i32 0
@own_b = thread_local global i32 0

declare void @work(i32, i32, i32, i32, i32, i32)
declare void @use(i32)
declare void @native_a()
declare void @native_b()

; CHECK-LABEL: define {{.*}}@fast_a(
; CHECK-NEXT: call void @use(
define void @fast_a() {
  call void @use(i32 1)
  call void @work(i32 1, i32 2, i32 3, i32 4, i32 5, i32 6)
  call void @work(i32 1, i32 2, i32 3, i32 4, i32 5, i32 6)
  call void @work(i32 1, i32 2, i32 3, i32 4, i32 5, i32 6)
  call void @work(i32 1, i32 2, i32 3, i32 4, i32 5, i32 6)
  ret void
}

define void @fast_b() {
  call void @use(i32 2)
  call void @work(i32 1, i32 2, i32 3, i32 4, i32 5, i32 6)
  call void @work(i32 1, i32 2, i32 3, i32 4, i32 5, i32 6)
  call void @work(i32 1, i32 2, i32 3, i32 4, i32 5, i32 6)
  call void @work(i32 1, i32 2, i32 3, i32 4, i32 5, i32 6)
  ret void
}

; CHECK-LABEL: define {{.*}}@weak_a(
; CHECK-NEXT: call void @use(
define weak void @weak_a() optsize {
  call void @use(i32 3)
  call void @work(i32 1, i32 2, i32 3, i32 4, i32 5, i32 6)
  call void @work(i32 1, i32 2, i32 3, i32 4, i32 5, i32 6)
  call void @work(i32 1, i32 2, i32 3, i32 4, i32 5, i32 6)
  call void @work(i32 1, i32 2, i32 3, i32 4, i32 5, i32 6)
  ret void
}

define weak void @weak_b() optsize {
  call void @use(i32 4)
  call void @work(i32 1, i32 2, i32 3, i32 4, i32 5, i32 6)
  call void @work(i32 1, i32 2, i32 3, i32 4, i32 5, i32 6)
  call void @work(i32 1, i32 2, i32 3, i32 4, i32 5, i32 6)
  call void @work(i32 1, i32 2, i32 3, i32 4, i32 5, i32 6)
  ret void
}

; CHECK-LABEL: define {{.*}}@assembly_a(
; CHECK-NEXT: call void asm
define void @assembly_a() optsize {
  call void asm sideeffect "", "i"(i32 1)
  call void @work(i32 1, i32 2, i32 3, i32 4, i32 5, i32 6)
  call void @work(i32 1, i32 2, i32 3, i32 4, i32 5, i32 6)
  call void @work(i32 1, i32 2, i32 3, i32 4, i32 5, i32 6)
  call void @work(i32 1, i32 2, i32 3, i32 4, i32 5, i32 6)
  ret void
}

define void @assembly_b() optsize {
  call void asm sideeffect "", "i"(i32 2)
  call void @work(i32 1, i32 2, i32 3, i32 4, i32 5, i32 6)
  call void @work(i32 1, i32 2, i32 3, i32 4, i32 5, i32 6)
  call void @work(i32 1, i32 2, i32 3, i32 4, i32 5, i32 6)
  call void @work(i32 1, i32 2, i32 3, i32 4, i32 5, i32 6)
  ret void
}

; CHECK-LABEL: define {{.*}}@intrinsic_a(
; CHECK-NEXT: call void @llvm.prefetch
define void @intrinsic_a() optsize {
  call void @llvm.prefetch(ptr null, i32 0, i32 1, i32 1)
  call void @work(i32 1, i32 2, i32 3, i32 4, i32 5, i32 6)
  call void @work(i32 1, i32 2, i32 3, i32 4, i32 5, i32 6)
  call void @work(i32 1, i32 2, i32 3, i32 4, i32 5, i32 6)
  call void @work(i32 1, i32 2, i32 3, i32 4, i32 5, i32 6)
  ret void
}

define void @intrinsic_b() optsize {
  call void @llvm.prefetch(ptr null, i32 0, i32 2, i32 1)
  call void @work(i32 1, i32 2, i32 3, i32 4, i32 5, i32 6)
  call void @work(i32 1, i32 2, i32 3, i32 4, i32 5, i32 6)
  call void @work(i32 1, i32 2, i32 3, i32 4, i32 5, i32 6)
  call void @work(i32 1, i32 2, i32 3, i32 4, i32 5, i32 6)
  ret void
}

; CHECK-LABEL: define {{.*}}@thread_a(
; CHECK-NEXT: store
define void @thread_a() optsize {
  store i32 0, ptr @own_a
  call void @work(i32 1, i32 2, i32 3, i32 4, i32 5, i32 6)
  call void @work(i32 1, i32 2, i32 3, i32 4, i32 5, i32 6)
  call void @work(i32 1, i32 2, i32 3, i32 4, i32 5, i32 6)
  call void @work(i32 1, i32 2, i32 3, i32 4, i32 5, i32 6)
  ret void
}

define void @thread_b() optsize {
  store i32 0, ptr @own_b
  call void @work(i32 1, i32 2, i32 3, i32 4, i32 5, i32 6)
  call void @work(i32 1, i32 2, i32 3, i32 4, i32 5, i32 6)
  call void @work(i32 1, i32 2, i32 3, i32 4, i32 5, i32 6)
  call void @work(i32 1, i32 2, i32 3, i32 4, i32 5, i32 6)
  ret void
}

; CHECK-LABEL: define {{.*}}@declared_a(
; CHECK-NEXT: call void @native_a
define void @declared_a() optsize {
  call void @native_a()
  call void @work(i32 1, i32 2, i32 3, i32 4, i32 5, i32 6)
  call void @work(i32 1, i32 2, i32 3, i32 4, i32 5, i32 6)
  call void @work(i32 1, i32 2, i32 3, i32 4, i32 5, i32 6)
  call void @work(i32 1, i32 2, i32 3, i32 4, i32 5, i32 6)
  ret void
}

define void @declared_b() optsize {
  call void @native_b()
  call void @work(i32 1, i32 2, i32 3, i32 4, i32 5, i32 6)
  call void @work(i32 1, i32 2, i32 3, i32 4, i32 5, i32 6)
  call void @work(i32 1, i32 2, i32 3, i32 4, i32 5, i32 6)
  call void @work(i32 1, i32 2, i32 3, i32 4, i32 5, i32 6)
  ret void
}

; CHECK-LABEL: define {{.*}}@plain_a(
; CHECK-NEXT: tail call void @plain_a.merged(i32 5)
define void @plain_a() optsize {
  call void @use(i32 5)
  call void @work(i32 1, i32 2, i32 3, i32 4, i32 5, i32 6)
  call void @work(i32 1, i32 2, i32 3, i32 4, i32 5, i32 6)
  call void @work(i32 1, i32 2, i32 3, i32 4, i32 5, i32 6)
  call void @work(i32 1, i32 2, i32 3, i32 4, i32 5, i32 6)
  ret void
}

define void @plain_b() optsize {
  call void @use(i32 6)
  call void @work(i32 1, i32 2, i32 3, i32 4, i32 5, i32 6)
  call void @work(i32 1, i32 2, i32 3, i32 4, i32 5, i32 6)
  call void @work(i32 1, i32 2, i32 3, i32 4, i32 5, i32 6)
  call void @work(i32 1, i32 2, i32 3, i32 4, i32 5, i32 6)
  ret void
}
