; The module's own properties, and every property of a variable, function, alias, ifunc and comdat.
source_filename = "some folder/caf\C3\A9.c"
target datalayout = "e-m:e-p270:32:32-p271:32:32-p272:64:64-i64:64-i128:128-f80:128-n8:16:32:64-S128"
target triple = "x86_64-unknown-linux-gnu"

module asm ".globl from_assembly"
module asm "from_assembly: ret # \22quoted\22; \FF"

$any = comdat any
$exact = comdat exactmatch
$largest = comdat largest
$separate = comdat nodeduplicate
$sized = comdat samesize
$"no such symbol" = comdat any

@external = global i32 0
@declared = external global i32
@maybe = extern_weak global i32
@private = private constant i32 1
@internal = internal global i32 2
@available = available_externally constant i32 3
@linkonce = linkonce global i32 4
@linkonce.odr = linkonce_odr global i32 5
@weak = weak global i32 6
@weak.odr = weak_odr global i32 7
@common = common global i32 0, align 4
@llvm.used = appending global [1 x ptr] [ptr @private], section "llvm.metadata"
@llvm.compiler.used = appending global [1 x ptr] [ptr @internal], section "llvm.metadata"
@llvm.global_ctors = appending global [1 x { i32, ptr, ptr }] [{ i32, ptr, ptr } { i32 101, ptr @2, ptr @any }]
@llvm.global_dtors = appending global [0 x { i32, ptr, ptr }] zeroinitializer

@hidden = hidden global i32 0
@protected = protected global i32 0
@local = dso_local global i32 0
@maybe.hidden = extern_weak hidden global i32
@imported = external dllimport global i32
@exported = dllexport global i32 0
@general = thread_local global i32 0
@local.dynamic = thread_local(localdynamic) global i32 0
@initial.exec = external thread_local(initialexec) global i32
@local.exec = thread_local(localexec) global i32 0
@anywhere = unnamed_addr constant i32 0
@anywhere.here = local_unnamed_addr global i32 0
@far = addrspace(3) externally_initialized global i32 undef
@byte.aligned = global i32 0, align 1
@most.aligned = global i32 0, section "a section", partition "part", align 4294967296
@tiny = global i32 0, code_model "tiny"
@small = global i32 0, code_model "small"
@kernel = global i32 0, code_model "kernel"
@medium = global i32 0, code_model "medium"
@large = global i32 0, code_model "large"
@no.asan = global i32 0, no_sanitize_address
@no.hwasan = global i32 0, no_sanitize_hwaddress
@tagged = global i32 0, sanitize_memtag, align 16
@dynamic = global i32 0, sanitize_address_dyninit
@attributed = global i32 0 #0
@attached = global i32 0, !type !0, !type !1, !associated !2, !own.kind !0
@absolute = external global i8, !absolute_symbol !3

@any = global i32 0, comdat
@exact = global i32 0, comdat
@largest = global i32 0, comdat
@separate = global i32 0, comdat
@sized = global i32 0, comdat
@member = internal global i32 0, comdat($"no such symbol")

@0 = private global i32 0
@"\01verbatim" = global i32 0
@"not UTF-8 \FF\FE" = global i32 0

@alias = alias i32, ptr @external
@1 = private alias i32, ptr @alias
@alias.inside = weak_odr hidden unnamed_addr alias i8, getelementptr (i8, ptr @external, i64 1), partition "part"
@alias.tls = dso_local dllexport thread_local(localexec) local_unnamed_addr alias i32, ptr @local.exec
@alias.far = internal alias i32, ptr addrspace(3) @far
@alias.function = linkonce protected alias void (), ptr @2

@ifunc = ifunc i32 (i32), ptr @resolver
@ifunc.full = weak_odr hidden ifunc void (), ptr @resolver, partition "part"
@ifunc.local = dso_local ifunc void (), ptr @resolver
@ifunc.attached = internal ifunc void (), ptr @resolver, !own.kind !0

define internal ptr @resolver() {
  ret ptr null
}

define private void @2() {
  ret void
}

define weak_odr protected dllexport fastcc void @everything() unnamed_addr addrspace(1) nounwind section ".text.own" partition "other" comdat($any) align 64 gc "statepoint-example" prefix { i32, ptr } { i32 1, ptr @external } prologue i8 -112 personality ptr @personality !type !0 !type !1 {
  ret void
}

define available_externally void @elsewhere() local_unnamed_addr gc "shadow-stack" {
  ret void
}

declare i32 @personality(...)
declare extern_weak void @optional()
declare dllimport void @from.library()
declare dso_local void @nearby() section "a section" align 2 prefix i32 5
declare !type !0 !own.kind !1 void @declared.with.metadata()

attributes #0 = { "bss-section"=".bss.own" "flag" }

!0 = !{i64 0, !"first"}
!1 = !{i64 8, !"second"}
!2 = !{ptr @external}
!3 = !{i64 0, i64 256}
