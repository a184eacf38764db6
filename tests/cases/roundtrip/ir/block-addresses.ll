; Addresses of blocks: in their own function, in an earlier and a later one, in globals and in metadata.
@table = constant [2 x ptr] [ptr blockaddress(@dispatch, %second), ptr blockaddress(@dispatch, %first)]
@distance = constant i64 sub (i64 ptrtoint (ptr blockaddress(@dispatch, %second) to i64), i64 ptrtoint (ptr blockaddress(@dispatch, %first) to i64))
@unnamed = constant ptr blockaddress(@numbered, %1)

define ptr @earlier() {
  ret ptr blockaddress(@dispatch, %third)
}

define i32 @dispatch(i1 %which) {
entry:
  %target = select i1 %which, ptr blockaddress(@dispatch, %first), ptr blockaddress(@dispatch, %second)
  indirectbr ptr %target, [label %first, label %second, label %third, label %first]
first:
  ret i32 1
second:
  ret i32 2
third:
  indirectbr ptr null, []
}

define ptr @later() {
  ret ptr getelementptr (i8, ptr blockaddress(@dispatch, %third), i64 1)
}

define void @numbered() {
  br label %1
1:
  ret void
}

!blocks = !{!0}
!0 = !{ptr blockaddress(@dispatch, %first)}
