# shellcheck shell=bash
# The output is the same at any thread count and from any folder, and its build id follows its contents.
printf '#include <iostream>\n#include <regex>\nint main() { std::cout << std::regex_match(TEXT, std::regex("a+")); }' >main.cpp
cxx -g -ffunction-sections -DTEXT='"aa"' -c main.cpp
flags=(-static "-Wl,--gc-sections,--icf=safe,--build-id")
link_cxx "${flags[@]}" -Wl,--threads=1 main.o -o one
prints 1 ./one
mkdir elsewhere
for threads in 2 8; do
    (cd elsewhere && link_cxx "${flags[@]}" -Wl,--threads=$threads ../main.o -o other)
    cmp one elsewhere/other
done
build_id() { llvm-readelf-22 -n "$1" | grep "Build ID"; }
link_cxx "${flags[@]}" -Wl,--defsym=extra=1 main.o -o changed
[ "$(build_id one)" != "$(build_id changed)" ]
link_cxx -Wl,--build-id=0x0123abcd main.o -o fixed
has ": 0123abcd$" build_id fixed
