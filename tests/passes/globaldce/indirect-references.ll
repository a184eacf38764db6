; An alias needs its target, an ifunc its resolver, and a function its personality.

@alias = alias void (), ptr @aliasee
@ifunc = ifunc void (), ptr @resolver

; CHECK-NOT: @unused
define internal void @unused() {
  ret void
}

; CHECK: define internal void @aliasee(
define internal void @aliasee() personality ptr @personality {
  ret void
}

; CHECK: define internal ptr @resolver(
define internal ptr @resolver() {
  ret ptr null
}

; CHECK: define internal i32 @personality(
define internal i32 @personality(...) {
  ret i32 0
}
