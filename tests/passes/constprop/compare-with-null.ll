; A global's address is not null, unless it is a weak reference or an absolute symbol.

@strong = external global i8
@weak = extern_weak global i8
@absolute = external global i8, !absolute_symbol !{i64 -1, i64 -1}

; CHECK: call void @use(i1 false, i1 %weak, i1 %absolute)
define void @f() {
  %strong = icmp eq ptr @strong, null
  %weak = icmp eq ptr @weak, null
  %absolute = icmp eq ptr @absolute, null
  call void @use(i1 %strong, i1 %weak, i1 %absolute)
  ret void
}

declare void @use(i1, i1, i1)
