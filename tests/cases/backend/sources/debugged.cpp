// Objects of many kinds, in scope at each call of `stop`.
#define F __attribute__((noinline))
extern "C" void stop(), keep(const volatile void *);
extern volatile int one;
namespace space {
enum class Mode : unsigned char { Off, On = 250 };
struct Root { int root = 1; virtual int kind() { return 1; } };
struct Left : virtual Root { int left = 2; };
struct Right : virtual Root { int right = 3; };
struct Diamond : Left, Right {
    static int count;
    static constexpr long fixed = -77;
    Mode mode = Mode::On;
    union { int whole = 5; short half; };
    F int kind() override { stop(); return left + right; }
};
int Diamond::count = 6;
inline namespace v1 { int version = 7; }
template <class T, int N> struct Array {
    T items[N];
    F T at(int index) const { stop(); return items[index]; }
};
}
namespace { int hidden = 8; }
struct Owner { int value; F Owner(int value) : value(value) {} F Owner(const Owner &other) : value(other.value) {} ~Owner() { keep(this); } };
F Owner by_value(Owner owner, const int &reference, int &&moved) {
    Owner result(owner.value + reference + moved);
    stop();
    keep(&reference), keep(&moved);
    return result;
}
F int members(int space::Left::*field, int (space::Root::*method)(), space::Diamond &object) {
    stop();
    return object.*field + (object.*method)();
}
F void thrower(int code) { throw code; }
F int catcher(int code) {
    try { thrower(code); } catch (int caught) { stop(); return caught + code; }
    return 0;
}
int main() {
    using namespace space;
    Diamond diamond;
    Array<short, 3> array{{4, 5, short(one)}};
    int captured = 9 * one;
    auto lambda = [captured, &array](int added) F { stop(); return captured + added + array.items[one]; };
    int sum = array.at(one) + lambda(one) + by_value(Owner(one), captured, 3).value + catcher(one + 1);
    sum += members(one ? &Left::left : nullptr, one ? &Root::kind : nullptr, diamond);
    keep(&hidden), keep(&version), keep(&Diamond::count);
    stop();
    return sum == 0;
}
