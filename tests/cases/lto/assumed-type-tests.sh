# shellcheck shell=bash
# A type test that reaches only an assumption, even through a phi, is no check: it holds for unseen vtables too.
files <<'EOF'
--- main.ll
target triple = "x86_64-pc-linux-gnu"
define i32 @main(i32 %count, ptr %vtable) {
  %one = icmp eq i32 %count, 1
  br i1 %one, label %left, label %right
left:
  %a = call i1 @llvm.type.test(ptr %vtable, metadata !"A")
  br label %join
right:
  %b = call i1 @llvm.type.test(ptr %vtable, metadata !"B")
  br label %join
join:
  %known = phi i1 [%a, %left], [%b, %right]
  call void @llvm.assume(i1 %known)
  ret i32 0
}
EOF
link_c -O0 -flto -Wno-override-module main.ll -Wl,--lto-O2,--save-temps -o app
lacks "assume\(i1 false" ir main
./app
