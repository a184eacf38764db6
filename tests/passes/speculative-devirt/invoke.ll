; Each copy of an invoke has its own entry in the phis of the landing pad.

@step = global ptr @twice

declare i32 @personality(...)

define internal i32 @twice(i32 %x) {
  %y = shl i32 %x, 1
  ret i32 %y
}

; CHECK-LABEL: @caller(
; CHECK: invoke i32 @twice(i32 1)
; CHECK: invoke i32 %f(i32 1)
; CHECK: invoke i32 @twice(i32 %a)
; CHECK: invoke i32 %f(i32 %a)
; CHECK: %state = phi i32 [ 0, {{[^]]*}}], [ 0, {{[^]]*}}], [ %a, {{[^]]*}}], [ %a, {{[^]]*}}]{{$}}
define i32 @caller(ptr %f) personality ptr @personality {
entry:
  br label %first
first:
  %a = invoke i32 %f(i32 1) to label %second unwind label %pad
second:
  %b = invoke i32 %f(i32 %a) to label %again unwind label %pad
again:
  %result = phi i32 [ %b, %second ]
  %more = icmp eq i32 %result, 0
  br i1 %more, label %first, label %done
done:
  ret i32 %result
pad:
  %state = phi i32 [ 0, %first ], [ %a, %second ]
  %exception = landingpad { ptr, i32 } catch ptr null
  ret i32 %state
}
