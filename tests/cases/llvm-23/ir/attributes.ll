; The attributes, attachments and properties that LLVM 23 adds or changes.
module asm(target_features: "+avx2", target_cpu: "haswell")
    "first:"
    "second:"
module asm
    "plain:"
module asm(target_cpu: "x86-64")
    "last:"

@table = global i64 0, section "table", !elf_section_properties !0, !guid !1

declare void @dead(ptr dead_on_return, ptr dead_on_return(8) align 8 captures(none), ptr byval(i32) dead_on_return(4))
declare void @flush() denormal_fpenv(preservesign)
declare void @flush_outputs() denormal_fpenv(positivezero|ieee)
declare void @flush_floats() denormal_fpenv(float: dynamic)
declare void @flush_both() denormal_fpenv(dynamic, float: preservesign|ieee)
declare void @flush_others() denormal_fpenv(preservesign, float: ieee)
declare void @target() memory(target_mem: read)
declare void @one_target() memory(read, target_mem0: none)
declare void @no_target() memory(readwrite, errnomem: write, target_mem: none)

define void @flags() flatten noipa nooutline align 4 prefalign(64) !guid !1 {
  ret void
}

define float @attachments(ptr %p) {
  %x = load float, ptr %p, align 4, !nofpclass !2
  call void @flags(), !inline_history !3
  ret float %x
}

!0 = !{i32 1879002126, i32 8}
!1 = !{i64 -5}
!2 = !{i32 3}
!3 = !{ptr @flags, null}
