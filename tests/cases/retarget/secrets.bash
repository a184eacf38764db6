# shellcheck shell=bash
# A program in which all that a stripped file must not hold has "secret" in its name.

write_secret_sources() {
    mkdir secret_folder
    files <<'END'
--- secret_folder/secret_main.c
int printf(const char *, ...), from_native(int), from_cxx(int);
struct secret_type { int secret_field; float other; };
struct secret_type secret_global;
static volatile int secret_variable = 40;
__attribute__((noinline)) static int secret_function(struct secret_type *secret_parameter, int n) {
    static volatile int secret_counter;
    const int secret_table[] = {5, 1, 9, 7, 3, 8};
    secret_parameter[n - 1].secret_field += secret_table[n] + secret_counter;
    return secret_parameter->secret_field + secret_variable;
}
static void secret_inlined(int *restrict secret_to, const volatile int *restrict secret_from) { *secret_to += *secret_from; }
int main(int n, char **v) {
    int result = secret_function(&secret_global + n / 2, n);
    secret_inlined(&secret_global.secret_field, &secret_variable);
    printf("%d %d %d\n", result, from_native(n), from_cxx(secret_global.secret_field));
}
--- secret_folder/secret_classes.cpp
namespace {
struct secret_class {
    int value;
    __attribute__((noinline)) int secret_method(int n) { if (n > 0) throw n + value; return 0; }
};
}
__attribute__((noinline)) int secret_shared(int n) { return secret_class{n}.secret_method(n); }
extern "C" int from_cxx(int n) {
    try { return secret_shared(n); } catch (int caught) { return caught; }
}
--- secret_folder/secret_native.c
static volatile struct { int secret_native_field; } secret_native_variable = {6};
__attribute__((noinline)) static int secret_native_function(int n) { return n + secret_native_variable.secret_native_field; }
int from_native(int n) { return secret_native_function(n); }
--- order.txt
secret_native_function
secret_function
secret_inlined
main
END
}

# compile_secrets FLAG...: leaves main.o, classes.o and libnative.a. Two levels of PIC make two stored modules.
compile_secrets() {
    cc -O2 -flto=thin "$@" -c "$PWD/secret_folder/secret_main.c" -o main.o
    cxx -O2 -flto=thin -fPIC "$@" -c "$PWD/secret_folder/secret_classes.cpp" -o classes.o
    cc -O2 -ffunction-sections -fdata-sections "$@" -fno-lto -c "$PWD/secret_folder/secret_native.c" -o secret_native.o
    "$INGOT" ar rc libnative.a secret_native.o
}

link_secrets() { link_cxx main.o classes.o libnative.a -Wl,--symbol-ordering-file=order.txt,--no-warn-symbol-ordering "$@"; }
runs() { prints '41 7 82' "$@"; }

# The strings of what a file stores, once decompressed.
stored_text() { python3 "$TESTS/cases/retarget/container.py" unpack "$1" | strings; }
keeps_secrets() {
    lacks secret strings -a "$1"
    lacks secret stored_text "$1"
}
