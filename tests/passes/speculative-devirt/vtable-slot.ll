; The candidates of a virtual call are the functions in its slot.

@_ZTV1A = constant { [4 x ptr] } { [4 x ptr] [ptr null, ptr null, ptr @first, ptr @second] }

define internal void @first(ptr %this) { ret void }
define internal void @second(ptr %this) { ret void }

; CHECK-LABEL: @caller(
; CHECK-NOT: @first
; CHECK: call void @second(ptr %object)
; CHECK-NOT: @first
; CHECK: call void %method(ptr %object)
define void @caller(ptr %object) {
  %table = load ptr, ptr %object
  %slot = getelementptr i8, ptr %table, i64 8
  %method = load ptr, ptr %slot
  call void %method(ptr %object)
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
