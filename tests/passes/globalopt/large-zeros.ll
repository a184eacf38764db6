; A large variable of zeros stays in .bss, where it takes no room in the file.

; CHECK: @large = internal unnamed_addr global
; CHECK: @small = internal unnamed_addr constant
@large = internal global [1024 x i8] zeroinitializer
@small = internal global [8 x i8] zeroinitializer
