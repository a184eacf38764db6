; RUN: ingot opt -passes=resolve-aliases,globalopt,constprop,function-attrs -S %s | FileCheck %s

@never.written = internal global i32 7
@public = global i32 7
@other.name = internal alias i32 (), ptr @reads

; CHECK: @reads() [[PURE:#[0-9]+]]
; CHECK-NEXT: ret i32 7
define i32 @reads() {
  %value = load i32, ptr @never.written
  ret i32 %value
}

; CHECK-LABEL: @reads_public(
; CHECK-NEXT: call i32 @reads()
; CHECK-NEXT: load i32, ptr @public
define i32 @reads_public() {
  %ignored = call i32 @other.name()
  %value = load i32, ptr @public
  ret i32 %value
}

; CHECK: attributes [[PURE]] = {{.*}}nounwind{{.*}}memory(none)
