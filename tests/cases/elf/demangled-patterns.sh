# shellcheck shell=bash
# `extern "C++"` patterns match names as GNU ld spells them.
files <<'EOF'
--- names.cpp
#include <functional>
#include <map>
#include <ostream>
#include <string>
#include <tuple>
namespace lib {
struct A { virtual ~A(); virtual A *clone(); int field; void plain(); void fixed() const &; };
struct B { virtual void b(); };
struct C : B, virtual A { ~C() override; C *clone() override; };
struct D : C { ~D() override; using C::C; };
A::~A() {} A *A::clone() { return this; } void B::b() {} C::~C() {} C *C::clone() { return this; } D::~D() {}
void A::plain() {} void A::fixed() const & {}
thread_local std::string local;
std::string tagged(std::ostream &, std::istream &, std::iostream &) { return local; }
inline int &counter() { static int count = tagged != nullptr ? rand() : 0; return count; }
enum class E { one = 1 };
typedef float vector __attribute__((vector_size(16)));
void declarators(int (*)[3], const char (&)[2][4], void (*const)(int), int (*(*)(char))(long), int A::*,
                 void (A::*)() const &, void (*(&)[2])() noexcept, volatile const int *__restrict *, vector,
                 _Complex double, decltype(nullptr), unsigned __int128, char16_t, ...) {}
long operator""_km(unsigned long long) { return 0; }
struct Any {
    template <class T> operator T() const { return T(); }
    template <class T> bool operator<(T) { return true; }
    void *operator new[](unsigned long) noexcept { return nullptr; }
    struct { void unnamed() {} } member;
};
template <auto...> void values() {}
template <class... T> void forward(T &&...) {}
template <class T> T (*pointer(T))(T) { return nullptr; }
template <class T, int N> const T (&array(const T (&it)[N]))[N] { return it; }
template <template <class...> class T> void outer(T<int, char> *) {}
template <class T> auto sum(T a, T b) -> decltype(a + b > -a ? static_cast<long>(a) : sizeof(T) + b++) { return 0; }
template <class T> auto call(T a) -> decltype(a.clone()->field, new T(a), T{a}, (void)0) {}
template <class... T> auto fold(T... a) -> decltype((a + ... + 1) * sizeof...(T)) { return 0; }
template <class T> std::enable_if_t<std::is_integral<T>::value && !std::is_same_v<T, char>> only(T) {}
inline void lambdas() { forward([](auto x, int) { return x; }(1, 2), [] {}); }
void use(Any any, A a) {
    values<1, -2L, 3U, 4ULL, true, 'c', E::one, nullptr, &A::field, &A::plain, &A::fixed, &tagged>();
    values<>(); forward(); forward(a, 1, "text", pointer<int>); array("ab"); outer<std::tuple>(nullptr);
    sum(1, 2); call(a); fold(1, 2L); only(1); lambdas(); counter(); any.member.unnamed();
    int number = any; any < number; new Any[2];
    std::map<std::string, std::function<int(long)>> map;
    map["key"] = [&](long) { return number; };
}
}
--- patterns.map
V1 {
    global: extern "C++" {
        "vtable for lib::A"; VTT?for?lib::*; construction?vtable*; typeinfo?for?lib::?; *thunk?to?lib::C::*;
        guard?variable?for?lib::*; TLS?init*; lib::tagged*std::ostream*; *lib::values*4ull*;
    };
};
V2 { global: extern "C++" { lib::*; }; local: *; };
EOF
exports() { llvm-nm-22 -D --defined-only -j "$1" | grep ^_Z; }
# agree ARGUMENT...: Ingot exports what GNU ld does.
agree() {
    cxx -fuse-ld=bfd -shared "$@" -o gnu.so
    link_cxx -shared "$@" -o ingot.so
    exports gnu.so >expected
    exports ingot.so | diff expected -
}
# exactly: a list of the names on standard input, as GNU spells them. It leaves out those that GNU cannot read.
exactly() { echo '{ global: extern "C++" {' && c++filt --no-verbose | sed '/^_Z/d; /"/d; s/.*/"&";/' && echo "}; $* };"; }

g++ -w -std=c++17 -fPIC -c names.cpp -o gcc.o
cxx -w -std=c++17 -fPIC -fclang-abi-compat=17 -c names.cpp -o clang.o
for object in gcc.o clang.o; do
    agree $object -Wl,--version-script=patterns.map
    for kind in TVN TTN TIN Tv0 Tc GVZ THN; do has "^_Z$kind.*@@V1" cat expected; done
    llvm-nm-22 -g --defined-only -j $object | grep ^_Z | exactly 'local: *;' >exact.map
    agree $object -Wl,--version-script=exact.map
    [ "$(wc -l <expected)" -gt 150 ]
done

# Bitcode keeps what a dynamic list names.
cxx -w -O2 -std=c++17 -flto=thin -c names.cpp
echo '{ extern "C++" { "VTT for lib::C"; "virtual thunk to lib::C::~C()"; }; };' >dynamic.list
echo 'int main() {}' >main.cpp
link_cxx main.cpp names.o -Wl,--dynamic-list=dynamic.list -o app
has ^_ZTTN3lib1CE exports app
has ^_ZTv0_n24_N3lib1CD1Ev exports app

# Every name of two large libraries.
for library in "$(g++ -print-file-name=libstdc++.so.6)" "$(cc -print-file-name=libLLVM-22.so)"; do
    exports "$library" | sed 's/@.*//' | sort -u >all
    c++filt --no-verbose <all >spelled
    paste all spelled | awk -F '\t' '$1 != $2 && $2 !~ /"/ { print $1 }' >readable
    [ "$(wc -l <readable)" -gt 5000 ]
    sed 's/.*/.globl &\n&:/' readable | cc -c -x assembler - -o all.o
    exactly 'local: *;' <readable >exact.map
    "$INGOT" -shared all.o --version-script exact.map -o ingot.so
    exports ingot.so | sort | diff readable -
done
