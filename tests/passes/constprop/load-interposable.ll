; A weak constant may be replaced, and the loader may fill an externally initialized one. All ODR copies are equal.

@weak = weak constant i32 1
@loaded = externally_initialized constant i32 2
@variable = global i32 3
@odr = linkonce_odr constant i32 4

; CHECK: call void @use(i32 %weak, i32 %loaded, i32 %variable, i32 4)
define void @f() {
  %weak = load i32, ptr @weak
  %loaded = load i32, ptr @loaded
  %variable = load i32, ptr @variable
  %odr = load i32, ptr @odr
  call void @use(i32 %weak, i32 %loaded, i32 %variable, i32 %odr)
  ret void
}

declare void @use(i32, i32, i32, i32)
