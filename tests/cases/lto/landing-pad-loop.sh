# shellcheck shell=bash
# A call is inlined into a landing pad that it unwinds back to.
files <<'EOF'
--- retry.ll
target triple = "x86_64-pc-linux-gnu"
define i32 @retry() "target-cpu"="x86-64" personality ptr @__gxx_personality_v0 {
entry:
  invoke void @attempt(i32 0) to label %first unwind label %again
first:
  ret i32 0
again:
  %failures = phi i32 [1, %entry], [%next, %again]
  %exception = landingpad {ptr, i32} catch ptr null
  %next = add i32 %failures, 1
  invoke void @attempt(i32 %failures) to label %done unwind label %again
done:
  ret i32 %failures
}
declare void @attempt(i32)
declare i32 @__gxx_personality_v0(...)
--- main.cpp
#include <stdio.h>
extern "C" int retry();
extern "C" __attribute__((always_inline)) void attempt(int number) { if (number < 3) throw number; }
int main() { printf("%d", retry()); }
EOF
cc -O0 -flto -Wno-override-module -c retry.ll
cxx -O2 -flto -c main.cpp
link_cxx main.o retry.o -Wl,--lto-print-changes -o app >changes
changed "inlined attempt into retry"
prints 3 ./app
