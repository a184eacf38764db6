# shellcheck shell=bash
# Safe folding merges equal functions, recursive and throwing ones too, but none whose address is compared.
cat >main.cpp <<'EOF'
#include <cstdio>
#define FUNCTION extern "C" __attribute__((noinline)) int
FUNCTION raise_it(int n) { if (n == 1) throw n; if (n == 2) throw 'c'; return n; }
FUNCTION catch_a(int n) { try { return raise_it(n); } catch (int) { return -1; } }
FUNCTION catch_b(int n) { try { return raise_it(n); } catch (int) { return -1; } }
FUNCTION catch_char(int n) { try { return raise_it(n); } catch (char) { return -1; } }
FUNCTION walk_a(int n) { return n < 2 ? 1 : walk_a(n - 1) ^ walk_a(n - 2) * 3; }
FUNCTION walk_b(int n) { return n < 2 ? 1 : walk_b(n - 1) ^ walk_b(n - 2) * 3; }
FUNCTION taken_a(int n) { return n * 7; }
FUNCTION taken_b(int n) { return n * 7; }
FUNCTION calls_walk(int n) { return walk_a(n) + 1; }
FUNCTION calls_catch(int n) { return catch_a(n) + 1; }
extern const int table_a[] = {1, 2, 3}, table_b[] = {1, 2, 3};
int (*volatile pointer)(int) = taken_a;
const int *volatile data = table_a;
int main(int one, char **) {
    std::printf("%d %d %d %d %d %d", catch_a(one) + catch_b(one), catch_char(one + 1), walk_a(one + 4) == walk_b(one + 4),
        calls_walk(one) + calls_catch(one), pointer == taken_b, data == table_b);
}
EOF
cxx -O1 -g -ffunction-sections -fdata-sections -c main.cpp
address() { llvm-nm-22 app | awk -v name="$1" '$3 == name { print $1 }'; }

link_cxx main.o -o app
[ "$(address catch_a)" != "$(address catch_b)" ]

link_cxx -Wl,--icf=safe main.o -o app
prints "-2 -1 1 2 0 0" ./app
[ "$(address catch_a)" = "$(address catch_b)" ]
[ "$(address walk_a)" = "$(address walk_b)" ]
llvm-dwarfdump-22 --verify --quiet app

link_cxx -Wl,--icf=all main.o -o app
prints "-2 -1 1 2 1 0" ./app

# Without the compiler's word on which addresses matter, all of them do.
cxx -O1 -ffunction-sections -fno-addrsig -c main.cpp
link_cxx -Wl,--icf=safe main.o -o app
[ "$(address walk_a)" != "$(address walk_b)" ]
