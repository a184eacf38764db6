; A caller without a personality takes the callee's. Two different ones cannot share a function.

define void @callee() alwaysinline personality ptr @cxx {
  invoke void @throws() to label %done unwind label %handler
handler:
  %exception = landingpad { ptr, i32 } catch ptr null
  br label %done
done:
  ret void
}

; CHECK-LABEL: define void @has_none() personality ptr @cxx
; CHECK-NEXT: invoke void @throws()
define void @has_none() {
  call void @callee()
  ret void
}

; CHECK-LABEL: define void @has_another() personality ptr @rust
; CHECK-NEXT: call void @callee()
define void @has_another() personality ptr @rust {
  call void @callee()
  ret void
}

declare void @throws()
declare i32 @cxx(...)
declare i32 @rust(...)
