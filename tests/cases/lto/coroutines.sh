# shellcheck shell=bash
# C++20 coroutines suspend, resume and clean up across files.
files <<'EOF'
--- generator.h
#include <coroutine>
struct Generator {
    struct promise_type {
        int value;
        Generator get_return_object() { return {std::coroutine_handle<promise_type>::from_promise(*this)}; }
        std::suspend_always initial_suspend() { return {}; }
        std::suspend_always final_suspend() noexcept { return {}; }
        std::suspend_always yield_value(int next) { value = next; return {}; }
        void return_void() {}
        void unhandled_exception() {}
    };
    std::coroutine_handle<promise_type> handle;
};
Generator squares(int limit);
int square(int);
--- main.cpp
#include <stdio.h>
#include "generator.h"
int square(int x) { return x * x; }
int main() {
    auto handle = squares(100).handle;
    for (int i = 0; i < 3; i++) handle.resume(), printf("%d ", handle.promise().value);
    handle.destroy();
}
--- squares.cpp
#include <stdio.h>
#include "generator.h"
struct Guard { ~Guard() { printf("destroyed"); } };
Generator squares(int limit) { Guard guard; for (int i = 1; i < limit; i++) co_yield square(i); }
EOF
optimized "1 4 9 destroyed" -std=c++20 main.cpp squares.cpp
optimized "1 4 9 destroyed" -std=c++20 -O0 -g main.cpp squares.cpp
