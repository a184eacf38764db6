# shellcheck shell=bash
# C++ exceptions cross files and a dylib, through frames of both kinds, under LLVM's own unwinder and C++ runtime.
# shellcheck source=tests/macho/helpers.sh
source "$TESTS/macho/helpers.sh"
"$TESTS/macho/kit" cxx
files <<'END'
--- shared.h
extern "C" int printf(const char *, ...);
struct Base { virtual ~Base() {} virtual int code() const { return 1; } };
struct Derived : Base { int value; explicit Derived(int value) : value(value) {} int code() const override { return value; } };
struct Noisy { const char *name; ~Noisy() { printf("~%s ", name); } };
inline int &counter() { static int count; return count; }
template <int N> __attribute__((noinline)) int guarded(int (*f)(int), int x) { Noisy noisy{"guarded"}; return f(x) + N; }
int thrower(int), middle(int);
extern "C" int odd_frame(int (*)(int), int);
--- lib.cpp
#include "shared.h"
int thrower(int x) {
  Noisy noisy{"thrower"};
  counter()++;
  if (x > 1) throw Derived(x);
  if (x) throw 2.5;
  return guarded<1>([](int y) { return y; }, x);
}
--- middle.cpp
#include "shared.h"
static Noisy global{"global"};
static int large(int x) { volatile char room[100000]; room[x] = 1; return thrower(x) + room[x]; }
int middle(int x) {
  try { return guarded<1>(large, x); } catch (double d) { printf("double %.1f ", d); throw int(d); }
}
--- main.cpp
#include "shared.h"
int main(int count, char **) {
  for (int x = 0; x < 3 * count; x++) {
    try { printf("%d ", guarded<1>([](int y) { return odd_frame(middle, y); }, x)); }
    catch (const Base &error) { printf("base %d ", error.code()); }
    catch (int error) { printf("int %d ", error); }
  }
  printf("%d\n", counter());
}
--- odd.cpp
#include "shared.h"
// No compact encoding can describe a frame that has this escape, a DWARF no-op.
int odd_frame(int (*f)(int), int x) { Noisy noisy{"odd"}; asm volatile(".cfi_escape 0"); return f(x) + 1; }
END
cxx -O2 -fPIC -shared lib.cpp -o liblinux.so
cxx -O2 main.cpp middle.cpp odd.cpp ./liblinux.so -o linux
expected=$(./linux)

# build LINKER FOLDER OPTION...
build() {
    mkdir -p "$2"
    $1 -dynamiclib "$KIT/cxx/$cpu"/*.o -install_name @rpath/libruntime.dylib -o "$2/libruntime.dylib"
    $1 -dynamiclib lib.o -L"$2" -lruntime -install_name @rpath/libthrow.dylib -o "$2/libthrow.dylib" "${@:3}"
    $1 main.o middle.o odd.o -L"$2" -lthrow -lruntime -Wl,-rpath,@executable_path -o "$2/app" "${@:3}"
    prints "$expected" mac_run "$2/app"
}
for each in arm64:13 x86_64:11; do
    target "$each"
    mac_cc -O2 -c lib.cpp main.cpp odd.cpp
    mac_cc -O2 -c middle.cpp -fomit-frame-pointer
    build mac_link ours
    build mac_lld theirs
    for file in app libthrow.dylib libruntime.dylib; do agrees "ours/$file" "theirs/$file"; done
    has __eh_frame dump --section-headers ours/app
    build mac_link ours -Wl,-dead_strip

    mac_cc -O2 -flto=thin -c lib.cpp main.cpp middle.cpp odd.cpp
    build mac_link ours -Wl,-dead_strip
    sound ours/app ours/libthrow.dylib
done
