; A busy call of a large function gets its short way out, and calls it for all else.

@hits = global i32 0

define void @work(i32, i32, i32, i32, i32, i32, i32, i32) noinline { ret void }

define i32 @get(i32 %x) {
  %buffer = alloca i32
  %is_small = icmp ult i32 %x, 3
  br i1 %is_small, label %fast, label %slow
fast:
  %hits = load i32, ptr @hits
  %more = add i32 %hits, 1
  store i32 %more, ptr @hits
  br label %done
slow:
  store volatile i32 %x, ptr %buffer
  call void @work(i32 %x, i32 %x, i32 %x, i32 %x, i32 %x, i32 %x, i32 %x, i32 %x)
  call void @work(i32 %x, i32 %x, i32 %x, i32 %x, i32 %x, i32 %x, i32 %x, i32 %x)
  call void @work(i32 %x, i32 %x, i32 %x, i32 %x, i32 %x, i32 %x, i32 %x, i32 %x)
  call void @work(i32 %x, i32 %x, i32 %x, i32 %x, i32 %x, i32 %x, i32 %x, i32 %x)
  br label %done
done:
  %result = phi i32 [ 1, %fast ], [ 3, %slow ]
  ret i32 %result
}

; CHECK-LABEL: @main(
; CHECK-NOT: alloca
; CHECK: icmp ult i32 %i, 3
; CHECK: store i32 {{.*}}, ptr @hits
; CHECK: call i32 @get(i32 %i) [[ONCE:#[0-9]+]]
; CHECK: attributes [[ONCE]] = { noinline }
define i32 @main() {
entry:
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %next, %loop ]
  %y = call i32 @get(i32 %i)
  %next = add i32 %i, 1
  %more = icmp ult i32 %next, 4
  br i1 %more, label %loop, label %done, !prof !0
done:
  %hits = load i32, ptr @hits
  %result = sub i32 %hits, %y
  ret i32 %result
}

!0 = !{!"branch_weights", i32 400, i32 1}
