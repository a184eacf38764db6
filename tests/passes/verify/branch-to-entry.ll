; The entry block has no predecessors.

; ERROR: entry block
define void @f() {
entry:
  br label %entry
}
