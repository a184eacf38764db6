# shellcheck shell=bash
# dsymutil finds the debug info of native objects, archive members and what LTO compiled.
# shellcheck source=tests/macho/helpers.sh
source "$TESTS/macho/helpers.sh"
files <<'END'
--- main.c
int native(int), member(int), inlined(int), counted(int);
int main(int count, char **arguments) { return native(count) + member(count) + inlined(count) + counted(count); }
--- inlined.c
volatile int total;
int inlined(int x) { return total += x; }
__attribute__((noinline, constructor)) static void prepare(void) { total = 1; }
__attribute__((noinline)) int counted(int x) { static volatile int calls; return calls += x; }
--- native.c
int native_global = 3;
int native(int x) { return x * native_global; }
--- member.c
int member(int x) { return x - 1; }
END
# line FUNCTION: where the debug info says that its first instruction comes from.
line() { llvm-symbolizer-22 --no-inlines --obj=app.dSYM/Contents/Resources/DWARF/app "0x$(llvm-nm-22 app | awk "/ _$1/ { print \$1 }")"; }

mkdir folder
for each in arm64:13:lto.o x86_64:13:folder; do
    target "${each%:*}"
    mac_cc -g -O2 -c native.c member.c
    mac_cc -g -O2 -flto=thin -c main.c inlined.c
    rm -f libmember.a
    llvm-ar-22 rc libmember.a member.o
    mac_link main.o inlined.o native.o libmember.a -Wl,-object_path_lto,"${each##*:}" -o app
    prints "" bash -c 'dsymutil-22 app 2>&1'
    llvm-dwarfdump-22 --verify app.dSYM
    has 'main.c:2|inlined.c:2' line main
    has inlined.c:3 line prepare
    has native.c:2 line 'native$'
    has member.c:1 line member
    has DW_TAG_inlined_subroutine llvm-dwarfdump-22 app.dSYM
    for variable in total calls native_global; do
        has 'DW_AT_location.*DW_OP_addr' llvm-dwarfdump-22 --name=$variable app.dSYM
    done
done
sound app
has " SO $PWD/native.c" llvm-nm-22 -a app

mac_link main.o inlined.o native.o libmember.a -Wl,-oso_prefix,. -o app
has ' OSO libmember.a\(member.o\)' llvm-nm-22 -a app
mac_link main.o inlined.o native.o libmember.a -Wl,-S -o app
lacks OSO llvm-nm-22 -a app

# In one step, clang names a file for LTO's objects and runs dsymutil itself.
rm -r app.dSYM
PATH=$(dirname "$(realpath "$(command -v dsymutil-22)")"):$PATH mac_link -g -O2 -flto main.c inlined.c native.c member.c -o app
has inlined.c:3 line prepare
