# shellcheck shell=bash
# Undefined and duplicate symbols are all reported in one run, demangled, with their files.
cat >main.cpp <<'EOF'
namespace space { int absent(int); }
int twice(char) { return 1; }
int member(), in_c(int);
extern "C" int calculate_totl();
int main() { return space::absent(1) + member() + in_c(1) + calculate_totl(); }
EOF
echo 'namespace space { int absent(int); } int twice(char) { return 2; } int member() { return space::absent(2); }' >member.cpp
echo 'int in_c(int n) { return n; } int calculate_total(void) { return 0; }' >plain.c
cxx -c main.cpp member.cpp
cc -c plain.c
llvm-ar-22 rc libparts.a member.o
fails link_cxx main.o plain.o libparts.a -o app
grep -Fq "duplicate symbol: twice(char)" errors
grep -Fq "defined in libparts.a(member.o)" errors
grep -Fq "undefined symbol: space::absent(int)" errors
grep -Fq "referenced by main.o, in main" errors
grep -Fq "referenced by libparts.a(member.o), in member()" errors
grep -Fq 'extern "C"' errors
grep -Fq "did you mean calculate_total?" errors

fails link_cxx main.o plain.o libparts.a -Wl,--error-limit=1 -o app
lacks "undefined symbol" cat errors
grep -q "3 more not shown" errors

link_cxx main.o plain.o libparts.a -Wl,-z,muldefs,--warn-unresolved-symbols -o app 2>warnings
grep -q "warning: undefined symbol" warnings
fails link_cxx main.o plain.o libparts.a -Wl,-z,muldefs,--warn-unresolved-symbols,--fatal-warnings -o app

echo 'int nowhere(void); int f(void) { return nowhere(); }' >library.c
link_c -shared -fPIC library.c -o library.so
echo 'int f(void); int main(void) { return f(); }' >user.c
fails link_c user.c ./library.so -o app
grep -Fq "referenced by ./library.so" errors
