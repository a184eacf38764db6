; Accesses are followed through `llvm.threadlocal.address`.

; CHECK: @read = internal thread_local unnamed_addr constant
; CHECK: @counter = internal thread_local unnamed_addr global
@read = internal thread_local global i32 1
@counter = internal thread_local global i32 0

define void @f() {
  %read = call ptr @llvm.threadlocal.address.p0(ptr @read)
  %counter = call ptr @llvm.threadlocal.address.p0(ptr @counter)
  %step = load i32, ptr %read
  %old = load i32, ptr %counter
  %new = add i32 %old, %step
  store i32 %new, ptr %counter
  ret void
}

declare ptr @llvm.threadlocal.address.p0(ptr)
