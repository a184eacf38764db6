; Whatever is bound to its frame stays, and so does a path that is no longer than its call or is never emitted.
declare void @use(...)
declare void @abort() noreturn
declare i32 @setjmp(ptr) returns_twice
declare void @barrier() convergent
declare i32 @personality(...)

; CHECK-LABEL: @short(
; CHECK-NOT: .cold
define void @short(i1 %c) {
  br i1 %c, label %fail, label %fine
fail:
  call void @abort()
  unreachable
fine:
  ret void
}

; CHECK-LABEL: @allocates(
; CHECK-NOT: .cold
define void @allocates(i1 %c) {
  br i1 %c, label %fail, label %fine
fail:
  %slot = alloca i32
  call void (...) @use()
  call void (...) @use()
  call void @abort()
  unreachable
fine:
  ret void
}

; CHECK-LABEL: @ends_lifetime(
; CHECK-NOT: .cold
define void @ends_lifetime(i1 %c) {
  %slot = alloca i32
  br i1 %c, label %fail, label %fine
fail:
  call void @llvm.lifetime.end.p0(ptr %slot)
  call void (...) @use()
  call void (...) @use()
  call void @abort()
  unreachable
fine:
  ret void
}

; CHECK-LABEL: @starts_arguments(
; CHECK-NOT: .cold
define void @starts_arguments(i1 %c, ptr %list, ...) {
  br i1 %c, label %fail, label %fine
fail:
  call void @llvm.va_start.p0(ptr %list)
  call void (...) @use()
  call void (...) @use()
  call void @abort()
  unreachable
fine:
  ret void
}

; CHECK-LABEL: @reads_return_address(
; CHECK-NOT: .cold
define void @reads_return_address(i1 %c) {
  br i1 %c, label %fail, label %fine
fail:
  call ptr @llvm.returnaddress(i32 0)
  call void (...) @use()
  call void (...) @use()
  call void @abort()
  unreachable
fine:
  ret void
}

; CHECK-LABEL: @returns_twice(
; CHECK-NOT: .cold
define void @returns_twice(i1 %c) {
  br i1 %c, label %fail, label %fine
fail:
  call i32 @setjmp(ptr null)
  call void (...) @use()
  call void (...) @use()
  call void @abort()
  unreachable
fine:
  ret void
}

; CHECK-LABEL: @converges(
; CHECK-NOT: .cold
define void @converges(i1 %c) convergent {
  br i1 %c, label %fail, label %fine
fail:
  call void @barrier()
  call void (...) @use()
  call void (...) @use()
  call void @abort()
  unreachable
fine:
  ret void
}

; CHECK-LABEL: @has_assembly(
; CHECK-NOT: .cold
define void @has_assembly(i1 %c) {
  br i1 %c, label %fail, label %fine
fail:
  call void asm sideeffect "", ""()
  call void (...) @use()
  call void (...) @use()
  call void @abort()
  unreachable
fine:
  ret void
}

; CHECK-LABEL: @has_bundle(
; CHECK-NOT: .cold
define void @has_bundle(i1 %c) {
  br i1 %c, label %fail, label %fine
fail:
  call void (...) @use() [ "deopt"() ]
  call void (...) @use()
  call void (...) @use()
  call void @abort()
  unreachable
fine:
  ret void
}

; CHECK-LABEL: @sets_error(
; CHECK-NOT: .cold
define void @sets_error(i1 %c, ptr swifterror %error) {
  br i1 %c, label %fail, label %fine
fail:
  store ptr null, ptr %error
  call void (...) @use()
  call void (...) @use()
  call void @abort()
  unreachable
fine:
  ret void
}

; CHECK-LABEL: @lands(
; CHECK-NOT: .cold
define void @lands() personality ptr @personality {
  invoke void (...) @use() to label %fine unwind label %fail
fail:
  landingpad { ptr, i32 } cleanup
  call void (...) @use()
  call void @abort()
  unreachable
fine:
  ret void
}

; CHECK-LABEL: @handles_interrupt(
; CHECK-NOT: .cold
define void @handles_interrupt(i1 %c) "interrupt"="machine" {
  br i1 %c, label %fail, label %fine
fail:
  call void (...) @use()
  call void (...) @use()
  call void @abort()
  unreachable
fine:
  ret void
}

; CHECK-LABEL: @elsewhere(
; CHECK-NOT: .cold
define available_externally void @elsewhere(i1 %c) {
  br i1 %c, label %fail, label %fine
fail:
  call void (...) @use()
  call void @abort()
  unreachable
fine:
  ret void
}

; CHECK-LABEL: @moves(
; CHECK: call void @moves.cold
define void @moves(i1 %c) {
  br i1 %c, label %fail, label %fine
fail:
  call void (...) @use()
  call void (...) @use()
  call void @abort()
  unreachable
fine:
  ret void
}
