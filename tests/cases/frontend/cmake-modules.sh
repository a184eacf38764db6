# shellcheck shell=bash
# With Ninja, CMake 3.28 scans every C++20 file for modules, with the clang-scan-deps that it finds beside the compiler.
# shellcheck source=tests/tools.sh
source "$TESTS/tools.sh"
cmake=$("$TESTS/../.ci/install-cmake")
files <<'END'
--- CMakeLists.txt
cmake_minimum_required(VERSION 3.28)
project(modules CXX)
set(CMAKE_CXX_STANDARD 20)
# clang refuses this flag without -flto, and so does its scanner.
add_compile_options(-fwhole-program-vtables)
add_library(arithmetic STATIC)
target_sources(arithmetic PUBLIC FILE_SET CXX_MODULES FILES arithmetic.cppm offset.cppm PRIVATE twice.cpp)
add_executable(app main.cpp)
target_link_libraries(app arithmetic)
--- offset.cppm
module;
#include <stddef.h>
export module arithmetic:offset;
export size_t offset() { return 2; }
--- arithmetic.cppm
export module arithmetic;
export import :offset;
export int twice(int);
--- twice.cpp
module arithmetic;
int twice(int x) { return 2 * x; }
--- main.cpp
#include <cstdio>
import arithmetic;
int main(int count, char **) { std::printf("%zu\n", twice(count + 19) + offset()); }
END
set_up
CXX=ingot-c++ "$cmake" -B build -G Ninja -DCMAKE_BUILD_TYPE=Release
"$cmake" --build build
optimized_across_files build/app
linked_by_ingot build/app
