; Functions whose addresses may be compared keep them, unless they are unnamed_addr.

; CHECK: @table = constant [3 x ptr] [ptr @first, ptr @significant, ptr @first]
@table = constant [3 x ptr] [ptr @first, ptr @significant, ptr @insignificant]

define internal void @first() {
  ret void
}

define internal void @significant() {
  ret void
}

define internal void @insignificant() unnamed_addr {
  ret void
}
