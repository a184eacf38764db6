; Only unwinding may enter a landing pad.

; ERROR: pad
define void @f() personality ptr @personality {
entry:
  br label %handler
handler:
  %exception = landingpad { ptr, i32 } cleanup
  ret void
}

declare i32 @personality(...)
