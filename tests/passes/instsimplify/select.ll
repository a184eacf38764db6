; A select goes if its condition is known, its arms are equal, or it only repeats its condition.

; CHECK: call void @use(i32 %y, i32 %x, i1 %flag, i1 %inverse)
define void @f(i1 %flag, i32 %x, i32 %y) {
  %known = select i1 false, i32 %x, i32 %y
  %equal = select i1 %flag, i32 %x, i32 %x
  %same = select i1 %flag, i1 true, i1 false
  %inverse = select i1 %flag, i1 false, i1 true
  call void @use(i32 %known, i32 %equal, i1 %same, i1 %inverse)
  ret void
}

declare void @use(i32, i32, i1, i1)
