; The fields that a callee reads come after its other parameters, which keep their attributes.

; CHECK-LABEL: @sum(i32 signext %{{.*}}, i32 %{{.*}}, i32 %{{.*}})
; CHECK-NOT: load
; CHECK: ret i32
define internal i32 @sum(ptr readonly captures(none) %pair, i32 signext %z) {
  %second = getelementptr i8, ptr %pair, i64 4
  %y = load i32, ptr %second
  %x = load i32, ptr %pair
  %difference = sub i32 %x, %y
  %sum = add i32 %difference, %z
  ret i32 %sum
}

; CHECK-LABEL: @main(
; CHECK-NEXT: call i32 @sum(i32 signext -5, i32 7, i32 2)
define i32 @main() {
  %pair = alloca [2 x i32]
  %second = getelementptr i8, ptr %pair, i64 4
  store i32 7, ptr %pair
  store i32 2, ptr %second
  %result = call i32 @sum(ptr %pair, i32 signext -5)
  ret i32 %result
}
