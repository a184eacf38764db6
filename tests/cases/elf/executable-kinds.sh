# shellcheck shell=bash
# One C++ program with exceptions, threads and TLS runs in every kind of executable, stripped too.
cat >main.cpp <<'EOF'
#include <cstdio>
#include <stdexcept>
#include <string>
#include <thread>
thread_local std::string name = "main";
int main() {
    std::thread([] { name = "other"; }).join();
    try { throw std::runtime_error(name); } catch (const std::exception &e) { std::puts(e.what()); }
}
EOF
cxx -O1 -fPIE -ffunction-sections -c main.cpp
for flags in -pie -no-pie -static -static-pie "-static -Wl,--gc-sections" "-static-libstdc++ -Wl,--gc-sections,--icf=all" \
    -Wl,-z,now -Wl,-z,norelro -Wl,-z,separate-code -Wl,-z,max-page-size=0x200000 -Wl,--hash-style=sysv -Wl,--no-relax; do
    # shellcheck disable=SC2086
    link_cxx $flags main.o -o app
    prints main ./app
    llvm-readelf-22 --all app >/dev/null 2>warnings
    [ ! -s warnings ]
    strip app
    prints main ./app
done
has "Linker: ingot [0-9]" llvm-readelf-22 -p .comment app
