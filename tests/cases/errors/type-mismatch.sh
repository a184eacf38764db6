# shellcheck shell=bash
# A declaration that cannot be that of its definition gets a warning that names both files; correct ones get none.
files <<'EOF'
--- definitions.c
struct pair { long a, b; };
struct flexible { int count; int items[]; };
union either { char small; long large; };
int scale(int x, double by) { return x * by; }
long wide = 1;
int table[10] = {1};
float ratio = 1;
int action(void) { return 1; }
struct pair pair = {1, 2};
struct flexible flexible = {2, {1, 2}};
union either either = {1};
long first(struct pair pair) { return pair.a; }
--- wrong.c
int scale(int, int);
extern int wide, table[20], ratio, action;
int main(int count, char **words) { return scale(1, 2) + wide + table[count] + ratio + action; }
--- right.c
struct pair;
struct flexible { int count; int items[]; };
union either { char small; long large; };
int scale();
long first(struct pair);
extern struct pair pair;
extern struct flexible flexible;
extern union either either;
extern int table[];
extern char action[];
void *volatile addresses[] = {first, &pair, action};
int main(void) { return scale(0, 1.0) + flexible.count + either.small + table[1] + !addresses[0] - 3; }
EOF
cc -O2 -w -flto=thin -c definitions.c wrong.c right.c
link_c wrong.o definitions.o -o app 2>warnings
for name in scale wide table ratio action; do grep -q "warning: $name is declared with a type that does not match" warnings; done
grep -Fq "declared in wrong.o as int32 (int32, int32)" warnings
grep -Fq "defined in definitions.o as int32 (int32, double)" warnings
fails link_c -Wl,--fatal-warnings wrong.o definitions.o -o app
link_c -Wl,--fatal-warnings,--no-warn-mismatch wrong.o definitions.o -o app
link_c -Wl,--fatal-warnings right.o definitions.o -o app
./app

# Sanitizers pad definitions, and CFI declares functions without their types. Neither hides a real mismatch.
cc -O2 -w -flto=thin -fsanitize=address -c definitions.c wrong.c right.c
link_c -fsanitize=address -Wl,--fatal-warnings right.o definitions.o -o app
link_c -fsanitize=address wrong.o definitions.o -o app 2>warnings
for name in wide table ratio; do grep -q "warning: $name is declared with a type that does not match" warnings; done
files <<'EOF'
--- shape.h
struct Shape { virtual ~Shape(); virtual int sides(int); };
--- shape.cpp
#include "shape.h"
Shape::~Shape() {}
int Shape::sides(int n) { return n; }
--- user.cpp
#include "shape.h"
struct Square : Shape {};
int main() { Shape *volatile shape = new Square; return shape->sides(0); }
EOF
link_cxx -O2 -flto=thin -fvisibility=hidden -fsanitize=cfi -fno-sanitize-ignorelist -Wl,--fatal-warnings shape.cpp user.cpp -o app
./app
