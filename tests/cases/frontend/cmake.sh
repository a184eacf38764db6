# shellcheck shell=bash
# A CMake project with static and shared libraries, with and without its own switch for LTO.
# shellcheck source=tests/tools.sh
source "$TESTS/tools.sh"
small_program
files <<'END'
--- CMakeLists.txt
cmake_minimum_required(VERSION 3.13)
project(small C CXX)
if(CMAKE_INTERPROCEDURAL_OPTIMIZATION)
  include(CheckIPOSupported)
  check_ipo_supported(LANGUAGES C)
endif()
include(CheckFunctionExists)
check_function_exists(no_such_function HAVE_NONSENSE)
if(HAVE_NONSENSE)
  message(FATAL_ERROR "LTO hid a missing function")
endif()
add_library(twice STATIC twice.c)
add_library(offset SHARED offset.c)
add_executable(app main.c start.cpp)
target_link_libraries(app twice offset)
--- start.cpp
int *cell = new int;
END
set_up
export CC=ingot-cc CXX=ingot-c++
for ipo in OFF ON; do
    cmake -B $ipo -G Ninja -DCMAKE_BUILD_TYPE=Release -DCMAKE_INTERPROCEDURAL_OPTIMIZATION=$ipo
    has 'ingot-llvm-ar"? .*libtwice.a' cmake --build $ipo --verbose
    optimized_across_files $ipo/app
    linked_by_ingot $ipo/app
    linked_by_ingot $ipo/liboffset.so
done
