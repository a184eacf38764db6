; A test that decides something is kept, as a comparison with each address of its type, even in an optnone function.

@first = constant [2 x ptr] zeroinitializer, !type !{i64 8, !"Class"}
@second = constant [2 x ptr] zeroinitializer, !type !{i64 0, !"Class"}
@other = constant [2 x ptr] zeroinitializer, !type !{i64 0, !"Other"}

; CHECK-LABEL: define i1 @f(
; CHECK-NEXT: [[FIRST:%.*]] = getelementptr i8, ptr @first, i64 8
; CHECK-NEXT: [[IS_FIRST:%.*]] = icmp eq ptr %vtable, [[FIRST]]
; CHECK-NEXT: [[SO_FAR:%.*]] = or i1 false, [[IS_FIRST]]
; CHECK-NEXT: [[SECOND:%.*]] = getelementptr i8, ptr @second, i64 0
; CHECK-NEXT: [[IS_SECOND:%.*]] = icmp eq ptr %vtable, [[SECOND]]
; CHECK-NEXT: [[RESULT:%.*]] = or i1 [[SO_FAR]], [[IS_SECOND]]
; CHECK-NEXT: ret i1 [[RESULT]]
define i1 @f(ptr %vtable) noinline optnone {
  %has_type = call i1 @llvm.type.test(ptr %vtable, metadata !"Class")
  ret i1 %has_type
}

declare i1 @llvm.type.test(ptr, metadata)
