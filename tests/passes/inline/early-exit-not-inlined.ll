; An exit is not inlined if something has happened before its test, or if it needs a call or the frame.

@state = global i32 0

declare void @work(i32, i32, i32, i32, i32, i32, i32, i32)
declare void @effect()

define void @stores(i32 %x) {
  store i32 %x, ptr @state
  %is_small = icmp ult i32 %x, 3
  br i1 %is_small, label %fast, label %slow
fast:
  ret void
slow:
  call void @work(i32 %x, i32 %x, i32 %x, i32 %x, i32 %x, i32 %x, i32 %x, i32 %x)
  call void @work(i32 %x, i32 %x, i32 %x, i32 %x, i32 %x, i32 %x, i32 %x, i32 %x)
  call void @work(i32 %x, i32 %x, i32 %x, i32 %x, i32 %x, i32 %x, i32 %x, i32 %x)
  call void @work(i32 %x, i32 %x, i32 %x, i32 %x, i32 %x, i32 %x, i32 %x, i32 %x)
  ret void
}

define void @acquires(i32 %x) {
  load atomic i32, ptr @state acquire, align 4
  %is_small = icmp ult i32 %x, 3
  br i1 %is_small, label %fast, label %slow
fast:
  ret void
slow:
  call void @work(i32 %x, i32 %x, i32 %x, i32 %x, i32 %x, i32 %x, i32 %x, i32 %x)
  call void @work(i32 %x, i32 %x, i32 %x, i32 %x, i32 %x, i32 %x, i32 %x, i32 %x)
  call void @work(i32 %x, i32 %x, i32 %x, i32 %x, i32 %x, i32 %x, i32 %x, i32 %x)
  call void @work(i32 %x, i32 %x, i32 %x, i32 %x, i32 %x, i32 %x, i32 %x, i32 %x)
  ret void
}

define void @calls(i32 %x) {
  %is_small = icmp ult i32 %x, 3
  br i1 %is_small, label %fast, label %slow
fast:
  call void @effect()
  ret void
slow:
  call void @work(i32 %x, i32 %x, i32 %x, i32 %x, i32 %x, i32 %x, i32 %x, i32 %x)
  call void @work(i32 %x, i32 %x, i32 %x, i32 %x, i32 %x, i32 %x, i32 %x, i32 %x)
  call void @work(i32 %x, i32 %x, i32 %x, i32 %x, i32 %x, i32 %x, i32 %x, i32 %x)
  call void @work(i32 %x, i32 %x, i32 %x, i32 %x, i32 %x, i32 %x, i32 %x, i32 %x)
  ret void
}

define void @uses_frame(i32 %x) {
  %slot = alloca i32
  %is_small = icmp ult i32 %x, 3
  br i1 %is_small, label %fast, label %slow
fast:
  store volatile i32 0, ptr %slot
  ret void
slow:
  call void @work(i32 %x, i32 %x, i32 %x, i32 %x, i32 %x, i32 %x, i32 %x, i32 %x)
  call void @work(i32 %x, i32 %x, i32 %x, i32 %x, i32 %x, i32 %x, i32 %x, i32 %x)
  call void @work(i32 %x, i32 %x, i32 %x, i32 %x, i32 %x, i32 %x, i32 %x, i32 %x)
  call void @work(i32 %x, i32 %x, i32 %x, i32 %x, i32 %x, i32 %x, i32 %x, i32 %x)
  ret void
}

define void @copies(i32 %x, ptr byval(i32) %p) {
  %is_small = icmp ult i32 %x, 3
  br i1 %is_small, label %fast, label %slow
fast:
  ret void
slow:
  call void @work(i32 %x, i32 %x, i32 %x, i32 %x, i32 %x, i32 %x, i32 %x, i32 %x)
  call void @work(i32 %x, i32 %x, i32 %x, i32 %x, i32 %x, i32 %x, i32 %x, i32 %x)
  call void @work(i32 %x, i32 %x, i32 %x, i32 %x, i32 %x, i32 %x, i32 %x, i32 %x)
  call void @work(i32 %x, i32 %x, i32 %x, i32 %x, i32 %x, i32 %x, i32 %x, i32 %x)
  ret void
}

define void @plain(i32 %x) {
  %is_small = icmp ult i32 %x, 3
  br i1 %is_small, label %fast, label %slow
fast:
  ret void
slow:
  call void @work(i32 %x, i32 %x, i32 %x, i32 %x, i32 %x, i32 %x, i32 %x, i32 %x)
  call void @work(i32 %x, i32 %x, i32 %x, i32 %x, i32 %x, i32 %x, i32 %x, i32 %x)
  call void @work(i32 %x, i32 %x, i32 %x, i32 %x, i32 %x, i32 %x, i32 %x, i32 %x)
  call void @work(i32 %x, i32 %x, i32 %x, i32 %x, i32 %x, i32 %x, i32 %x, i32 %x)
  ret void
}

; CHECK-LABEL: @caller(
; CHECK: %i = phi
; CHECK-NEXT: call void @stores(
; CHECK-NEXT: call void @acquires(
; CHECK-NEXT: call void @calls(
; CHECK-NEXT: call void @uses_frame(
; CHECK-NEXT: call void @copies(
define void @caller() {
entry:
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %next, %loop ]
  call void @stores(i32 %i)
  call void @acquires(i32 %i)
  call void @calls(i32 %i)
  call void @uses_frame(i32 %i)
  call void @copies(i32 %i, ptr byval(i32) @state)
  %next = add i32 %i, 1
  %more = icmp ult i32 %next, 4
  br i1 %more, label %loop, label %done, !prof !0
done:
  ret void
}

; CHECK-LABEL: @twin(
; CHECK: icmp ult i32 %i, 3
; CHECK: call void @plain(
define void @twin() {
entry:
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %next, %loop ]
  call void @plain(i32 %i)
  %next = add i32 %i, 1
  %more = icmp ult i32 %next, 4
  br i1 %more, label %loop, label %done, !prof !0
done:
  ret void
}

!0 = !{!"branch_weights", i32 400, i32 1}
