// C++ that makes clang use much of the IR: virtual bases, exceptions, templates, guarded statics and a coroutine.
#include <coroutine>
#include <map>
#include <memory>
#include <stdexcept>
#include <string>

namespace shapes {
struct Named {
    virtual ~Named() = default;
    virtual std::string name() const = 0;
};
struct Sized : virtual Named {
    int size = 1;
};
template <int Corners, typename... Tags> struct Polygon final : Sized {
    static inline thread_local std::string label = "polygon";
    std::string name() const override { return label + std::to_string(Corners * size); }
};
} // namespace shapes

using namespace shapes;

std::map<std::string, int Sized::*> fields = {{"size", &Sized::size}};

std::unique_ptr<Named> make(int corners) {
    if (corners != 3)
        throw std::invalid_argument("corners");
    return std::make_unique<Polygon<3, char, long>>();
}

int measure(int corners) noexcept {
    static auto fallback = make(3);
    try {
        return [shape = make(corners)] { return dynamic_cast<Sized &>(*shape).*fields.at("size"); }();
    } catch (const std::logic_error &) {
        return fallback->name().size();
    }
}

struct Task {
    struct promise_type {
        Task get_return_object() { return {}; }
        std::suspend_never initial_suspend() { return {}; }
        std::suspend_never final_suspend() noexcept { return {}; }
        void return_void() {}
        void unhandled_exception() {}
    };
};

Task count(int &total) {
    total += measure(4);
    co_await std::suspend_always{};
    total += measure(3);
}
