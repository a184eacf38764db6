; A load moves only if it cannot fault or see another value there, and every caller can be changed.

declare void @effect()

; CHECK-LABEL: @exported(ptr
define i32 @exported(ptr readonly captures(none) %p) {
  %x = load i32, ptr %p
  ret i32 %x
}

; CHECK-LABEL: @after_effect(ptr
define internal i32 @after_effect(ptr readonly captures(none) %p) {
  call void @effect()
  %x = load i32, ptr %p
  ret i32 %x
}

; CHECK-LABEL: @may_change(ptr
define internal i32 @may_change(ptr readonly captures(none) dereferenceable(4) %p) {
  call void @effect()
  %x = load i32, ptr %p
  ret i32 %x
}

; CHECK-LABEL: @may_fault(ptr
define internal i32 @may_fault(ptr readonly captures(none) noalias %p) {
  call void @effect()
  %x = load i32, ptr %p
  ret i32 %x
}

; CHECK-LABEL: @volatile(ptr
define internal i32 @volatile(ptr readonly captures(none) %p) {
  %x = load volatile i32, ptr %p
  ret i32 %x
}

; CHECK-LABEL: @copied(ptr
define internal i32 @copied(ptr readonly captures(none) byval(i32) %p) {
  %x = load i32, ptr %p
  ret i32 %x
}

; CHECK-LABEL: @for_opaque(ptr
define internal i32 @for_opaque(ptr readonly captures(none) %p) {
  %x = load i32, ptr %p
  ret i32 %x
}

; CHECK-LABEL: @unchanged(i32
define internal i32 @unchanged(ptr readonly captures(none) noalias dereferenceable(4) %p) {
  call void @effect()
  %x = load i32, ptr %p
  ret i32 %x
}

define void @opaque(ptr %p) noinline optnone {
  call i32 @for_opaque(ptr %p)
  ret void
}

define void @caller() {
  %p = alloca i32
  store i32 1, ptr %p
  call i32 @exported(ptr %p)
  call i32 @after_effect(ptr %p)
  call i32 @may_change(ptr %p)
  call i32 @may_fault(ptr %p)
  call i32 @volatile(ptr %p)
  call i32 @copied(ptr byval(i32) %p)
  call i32 @for_opaque(ptr %p)
  call i32 @unchanged(ptr %p)
  ret void
}
