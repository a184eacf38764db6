# shellcheck shell=bash
# For -fwhole-program-vtables, clang renames locals and keeps their old names in assembly text. Stripping removes both.
# shellcheck source=tests/cases/retarget/secrets.bash
source "$TESTS/cases/retarget/secrets.bash"
cat >main.cpp <<'END'
namespace {
struct secret_base { virtual int f() { return 1; } };
struct secret_derived : secret_base { int f() { return 2; } };
}
secret_base *volatile object;
int main(int n, char **) {
    object = n > 1 ? new secret_base : new secret_derived;
    return object->f() != 2;
}
END
store() { link_cxx -O2 -flto=thin -fno-rtti -fwhole-program-vtables -fvisibility=hidden main.cpp -Wl,--store-bitcode "$@"; }
store -s -o app
keeps_secrets app
"$INGOT" retarget app --cpu=x86-64-v2
keeps_secrets app
./app

store -o app
"$INGOT" retarget app --cpu=x86-64-v2 -o new
names() { llvm-nm-22 -j "$1" | grep secret | sed 's/\.llvm\..*//'; }
has secret_derived names new
prints "$(names app)" names new
