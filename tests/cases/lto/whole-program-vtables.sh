# shellcheck shell=bash
# -fwhole-program-vtables makes calls with one possible target direct, and unused virtual functions can go.
files <<'EOF'
--- animal.h
struct Animal { virtual int legs() = 0; virtual int voice() = 0; virtual int unused() = 0; };
struct Mammal : Animal { int legs() override; int unused() override; };
Animal *make(int kind);
--- main.cpp
#include <stdio.h>
#include "animal.h"
extern "C" __attribute__((noinline)) int legs_of(Animal *animal) { return animal->legs(); }
extern "C" __attribute__((noinline)) int voice_of(Animal *animal) { return animal->voice(); }
int main(int count, char **) { printf("%d %d %d", legs_of(make(count)), voice_of(make(count)), voice_of(make(count - 1))); }
--- animals.cpp
#include <stdio.h>
#include "animal.h"
int Mammal::legs() { return 4; }
int Mammal::unused() { return puts("never called"); }
struct Cat : Mammal { int voice() override { return 1; } };
namespace { struct Dog : Mammal { int voice() override { return 2; } }; }
__attribute__((noinline)) Animal *make(int kind) { return kind ? (Animal *)new Cat : new Dog; }
EOF
build() { link_cxx -O2 -fwhole-program-vtables -Wl,--lto-print-changes main.cpp animals.cpp "$@" -o app >changes; }
for form in thin full; do
    build -flto=$form -fvisibility=hidden
    prints "4 1 2" ./app
    changed "made a virtual call in legs_of direct"
    unchanged "made a virtual call in voice_of direct"
done
has "never called" strings app

build -flto -fvisibility=hidden -fvirtual-function-elimination
prints "4 1 2" ./app
lacks "never called" strings app

# A library could derive from a class of default visibility, unless the user says that none does.
build -flto
prints "4 1 2" ./app
unchanged "made a virtual call .*"
build -flto -Wl,--lto-whole-program-visibility
prints "4 1 2" ./app
changed "made a virtual call in legs_of direct"

# Code of the small model may not reach a function of the large one by name.
cxx -O2 -flto -fvisibility=hidden -fwhole-program-vtables -mcmodel=large -c animals.cpp
link_cxx -O2 -flto -fvisibility=hidden -fwhole-program-vtables -Wl,--lto-print-changes main.cpp animals.o -o app >changes
prints "4 1 2" ./app
unchanged "made a virtual call .*"
