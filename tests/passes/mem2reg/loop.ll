; Variables that a loop carries get phis. One that each trip writes first gets none.

; CHECK-LABEL: @main(
; CHECK-NOT: alloca
; CHECK-COUNT-2: phi i32
; CHECK-NOT: {{phi|load|store}}
define i32 @main() {
entry:
  %a = alloca i32
  %b = alloca i32
  %temporary = alloca i32
  store i32 0, ptr %a
  store i32 1, ptr %b
  br label %loop
loop:
  %old_a = load i32, ptr %a
  %old_b = load i32, ptr %b
  %sum = add i32 %old_a, %old_b
  store i32 %sum, ptr %temporary
  store i32 %old_b, ptr %a
  %new_b = load i32, ptr %temporary
  store i32 %new_b, ptr %b
  %again = icmp ult i32 %new_b, 50
  br i1 %again, label %loop, label %exit
exit:
  %fibonacci = load i32, ptr %a
  %status = sub i32 %fibonacci, 34
  ret i32 %status
}
