; What the callee reached through a pointer that it loaded is argument memory now.

; CHECK: define internal i32 @get(ptr %{{.*}}) [[ATTRIBUTES:#[0-9]+]]
; CHECK: attributes [[ATTRIBUTES]] = { memory(readwrite, inaccessiblemem: none
define internal i32 @get(ptr readonly captures(none) %box) memory(readwrite, argmem: read, inaccessiblemem: none) {
  %p = load ptr, ptr %box
  %x = load i32, ptr %p
  store i32 1, ptr %p
  ret i32 %x
}

define i32 @main() {
  %x = alloca i32
  %box = alloca ptr
  store i32 0, ptr %x
  store ptr %x, ptr %box
  %result = call i32 @get(ptr %box)
  ret i32 %result
}
