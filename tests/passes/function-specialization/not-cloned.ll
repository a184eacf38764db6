; No clone is made of a function that may be replaced, that must exist once, or that does not call its argument.

define void @callback() { ret void }
declare void @barrier() noduplicate
declare void @keep(ptr)

define weak void @interposable(ptr %f) {
  call void %f()
  ret void
}

define void @unique(ptr %f) {
  call void @barrier()
  call void %f()
  ret void
}

define void @labelled(ptr %f) {
  call void @keep(ptr blockaddress(@labelled, %next))
  br label %next
next:
  call void %f()
  ret void
}

define void @stores(ptr %f) {
  call void @keep(ptr %f)
  ret void
}

; The clone would not run the prologue data.
define void @prefaced(ptr %f) prologue i8 144 {
  call void %f()
  ret void
}

; A direct call with this bundle is invalid.
define void @authenticates(ptr %f) {
  call void %f() [ "ptrauth"(i32 0, i64 0) ]
  ret void
}

define void @plain(ptr %f) {
  call void %f()
  ret void
}

; CHECK-LABEL: @caller(
; CHECK: call void @interposable(
; CHECK-NEXT: call void @unique(
; CHECK-NEXT: call void @labelled(
; CHECK-NEXT: call void @stores(
; CHECK-NEXT: call void @prefaced(
; CHECK-NEXT: call void @authenticates(
; CHECK-NEXT: call void @plain.specialized(
define void @caller() {
entry:
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %next, %loop ]
  call void @interposable(ptr @callback)
  call void @unique(ptr @callback)
  call void @labelled(ptr @callback)
  call void @stores(ptr @callback)
  call void @prefaced(ptr @callback)
  call void @authenticates(ptr @callback)
  call void @plain(ptr @callback)
  %next = add i32 %i, 1
  %more = icmp ult i32 %next, 4
  br i1 %more, label %loop, label %done
done:
  ret void
}
