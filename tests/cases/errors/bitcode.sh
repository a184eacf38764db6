# shellcheck shell=bash
# Errors about bitcode name the original inputs, and only references that survive LTO count.
echo 'int member(); int main() { return member(); }' >main.cpp
echo 'int absent(char), unreached(); int member() { return absent(1); } int dead() { return unreached(); }' >member.cpp
cxx -O2 -flto=thin -ffunction-sections -c main.cpp member.cpp
llvm-ar-22 rc libparts.a member.o
fails link_cxx main.o libparts.a -Wl,--gc-sections -o app
grep -Fq "undefined symbol: absent(char)" errors
grep -Fq "referenced by libparts.a(member.o)" errors
lacks "unreached|partition" cat errors

echo 'int member() { return 0; }' >again.cpp
for form in -flto -fno-lto; do
    cxx $form -c again.cpp
    fails link_cxx main.o member.o again.o -o app
    grep -Fq "duplicate symbol: member()" errors
    grep -Fq "defined in member.o" errors
    grep -Fq "defined in again.o" errors
done
