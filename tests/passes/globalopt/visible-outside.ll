; Other modules, the loader, assembly, and code that walks a section may all write a variable.

; CHECK: @public = global
; CHECK: @loaded = internal externally_initialized global
; CHECK: @listed = internal global
; CHECK: @in_section = internal global
; CHECK: @private = internal unnamed_addr constant
@public = global i32 1
@loaded = internal externally_initialized global i32 1
@listed = internal global i32 1
@in_section = internal global i32 1, section "registry"
@private = internal global i32 1
@llvm.used = appending global [1 x ptr] [ptr @listed], section "llvm.metadata"
