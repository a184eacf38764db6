; No access is marked if a pointer may lead to the variable.

@exported = global i32 0
@in_section = internal global i32 0, section "table"
@in_data = internal global i32 0
@stored = internal global i32 0
@lent = internal global i32 0
@compared = internal global i32 0
@selected = internal global i32 0
@aliased = internal global i32 0
@plain = internal global i32 0
@pointer = global ptr @in_data
@alias = alias i32, ptr @aliased

declare void @borrow(ptr captures(none))

define i1 @uses(ptr %p) {
  store ptr @stored, ptr %p
  call void @borrow(ptr @lent)
  %same = icmp eq ptr %p, @compared
  %either = select i1 %same, ptr @selected, ptr %p
  store i32 1, ptr %either
  store i32 1, ptr @plain
  ret i1 %same
}

; CHECK-LABEL: @fill(
; CHECK: load i32, ptr @exported, align 4{{$}}
; CHECK: load i32, ptr @in_section, align 4{{$}}
; CHECK: load i32, ptr @in_data, align 4{{$}}
; CHECK: load i32, ptr @stored, align 4{{$}}
; CHECK: load i32, ptr @lent, align 4{{$}}
; CHECK: load i32, ptr @compared, align 4{{$}}
; CHECK: load i32, ptr @selected, align 4{{$}}
; CHECK: load i32, ptr @aliased, align 4{{$}}
; CHECK: load i32, ptr @plain, align 4, !alias.scope
define void @fill(ptr %out) {
entry:
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %next, %loop ]
  %exported = load i32, ptr @exported
  %in_section = load i32, ptr @in_section
  %in_data = load i32, ptr @in_data
  %stored = load i32, ptr @stored
  %lent = load i32, ptr @lent
  %compared = load i32, ptr @compared
  %selected = load i32, ptr @selected
  %aliased = load i32, ptr @aliased
  %plain = load i32, ptr @plain
  store i32 %plain, ptr %out
  %next = add i32 %i, 1
  %more = icmp ult i32 %next, 4
  br i1 %more, label %loop, label %done
done:
  ret void
}
