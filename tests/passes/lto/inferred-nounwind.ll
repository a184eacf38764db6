; Once a callee is found not to throw, its callers lose their handlers.

@message = constant [6 x i8] c"hello\00"

define void @greet() noinline {
  call i32 @puts(ptr @message)
  ret void
}

; CHECK-LABEL: @main(
; CHECK-NEXT: call void @greet()
; CHECK-NEXT: ret i32 0
; CHECK-NOT: personality
define i32 @main() personality ptr @__gxx_personality_v0 {
  invoke void @greet() to label %done unwind label %handler
done:
  ret i32 0
handler:
  %exception = landingpad { ptr, i32 } catch ptr null
  ret i32 1
}

declare i32 @puts(ptr) nounwind
declare i32 @__gxx_personality_v0(...)
