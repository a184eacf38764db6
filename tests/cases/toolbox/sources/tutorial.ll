; As an older tutorial has it: typed pointers, no triple, and no alignments.
%node = type { i32, %node*, i32 (%node*)* }

@.str = private unnamed_addr constant [8 x i8] c"sum %d\0A\00"
@last = global %node { i32 40, %node* null, i32 (%node*)* @sum }

declare i32 @printf(i8* nocapture readonly, ...) nounwind
declare void @llvm.memcpy.p0i8.p0i8.i64(i8* nocapture, i8* nocapture, i64, i1) argmemonly nounwind
declare void @llvm.lifetime.start.p0i8(i64, i8* nocapture)

define i32 @sum(%node* %list) readonly {
entry:
	%empty = icmp eq %node* %list, null
	br i1 %empty, label %done, label %more
more:
	%value.at = getelementptr inbounds %node, %node* %list, i32 0, i32 0
	%next.at = getelementptr inbounds %node, %node* %list, i32 0, i32 1
	%value = load i32, i32* %value.at
	%next = load %node*, %node** %next.at
	%rest = call i32 @sum(%node* %next)
	%total = add i32 %value, %rest
	ret i32 %total
done:
	ret i32 0
}

define i32 @main() #0 {
  %1 = alloca %node
  %2 = bitcast %node* %1 to i8*
  call void @llvm.lifetime.start.p0i8(i64 24, i8* %2)
  call void @llvm.memcpy.p0i8.p0i8.i64(i8* %2, i8* bitcast (%node* @last to i8*), i64 24, i1 false)
  %3 = getelementptr %node, %node* %1, i32 0, i32 1
  store %node* @last, %node** %3
  %4 = call i32 @sum(%node* %1)
  call i32 (i8*, ...) @printf(i8* getelementptr ([8 x i8], [8 x i8]* @.str, i64 0, i64 0), i32 %4)
  ret i32 0
}
