; A checked load whose check is not looked at becomes a plain load of the slot.

; CHECK-LABEL: define i32 @f(
; CHECK-NEXT: [[SLOT:%.*]] = getelementptr i8, ptr %vtable, i32 8
; CHECK-NEXT: load ptr, ptr [[SLOT]]
; CHECK-NOT: call {{.*}}@llvm.type
define i32 @f(ptr %vtable) {
  %checked = call { ptr, i1 } @llvm.type.checked.load(ptr %vtable, i32 8, metadata !"Class")
  %method = extractvalue { ptr, i1 } %checked, 0
  %result = call i32 %method()
  ret i32 %result
}

declare { ptr, i1 } @llvm.type.checked.load(ptr, i32, metadata)
