; The callee's cleanup gets the caller's catch clause, and goes on to the caller's handler in place of resuming.

@_ZTIi = external constant ptr
@status = global i32 1

define void @throw() noinline {
  %object = call ptr @__cxa_allocate_exception(i64 4)
  call void @__cxa_throw(ptr %object, ptr @_ZTIi, ptr null)
  unreachable
}

define internal void @cleans_up() alwaysinline personality ptr @__gxx_personality_v0 {
  invoke void @throw() to label %done unwind label %cleanup
done:
  ret void
cleanup:
  %exception = landingpad { ptr, i32 } cleanup
  store i32 0, ptr @status
  resume { ptr, i32 } %exception
}

; CHECK-LABEL: @main(
; CHECK-NEXT: invoke void @throw()
; CHECK: landingpad
; CHECK-NEXT: cleanup
; CHECK-NEXT: catch ptr @_ZTIi
; CHECK-NOT: resume
define i32 @main() personality ptr @__gxx_personality_v0 {
  invoke void @cleans_up() to label %missed unwind label %handler
missed:
  ret i32 2
handler:
  %exception = landingpad { ptr, i32 } catch ptr @_ZTIi
  %status = load i32, ptr @status
  ret i32 %status
}

declare ptr @__cxa_allocate_exception(i64)
declare void @__cxa_throw(ptr, ptr, ptr)
declare i32 @__gxx_personality_v0(...)
