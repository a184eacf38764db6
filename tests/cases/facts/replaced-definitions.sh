# shellcheck shell=bash
# A definition that loses, is wrapped or is interposed says nothing about the code that runs, nor do its callers.
# shellcheck source=tests/cases/facts/common.bash
source "$TESTS/cases/facts/common.bash"

IDLE='--- idle.c
volatile int sink;
int level;
__attribute__((noinline)) int sense(int *cell) { return level; }
__attribute__((noinline)) int relay(int *cell) { return sense(cell) + 1; }
void raise_level(void) { level++; }'
USER='int printf(const char *, ...), sense(int *), relay(int *), same(int);
void raise_level(void);
extern int calls;
void run(void) {
    int cell = 0;
    raise_level();
    calls = 0;
    sense(&cell);
    sense(&cell);
    int seen = calls;
    printf("%d %d", same(seen), same(cell));
}'
REST='int same(int x) { return x; }'
MAIN='void run(void); int calls; int main(void) { run(); }'

program wrapped '2 2' -Wl,--wrap=sense <<END
$IDLE
--- user.c
$USER
--- rest.c
$REST
--- main.c
$MAIN
int __wrap_sense(int *cell) { ++*cell; return ++calls; }
END

program assigned '2 2' -Wl,--defsym=sense=other <<END
$IDLE
--- user.c
$USER
--- rest.c
$REST
--- main.c
$MAIN
int other(int *cell) { ++*cell; return ++calls; }
END

for winner in -fno-lto -fPIE; do
    program duplicate$winner '2 2' -Wl,-z,muldefs <<END
--- main.c $winner
$MAIN
int sense(int *cell) { ++*cell; return ++calls; }
$IDLE
--- user.c
$USER
--- rest.c
$REST
END
done

program interposed '2 2' <<END
${IDLE/idle.c/lib-idle.c -fPIC}
--- lib-user.c -fPIC
$USER
--- lib-rest.c -fPIC
__attribute__((visibility("hidden"))) $REST
--- main.c
$MAIN
int sense(int *cell) { ++*cell; return ++calls; }
END

# The hidden caller is the one that runs, but its attributes came from the callee that does not.
program through-a-caller 2 <<'END'
--- lib-idle.c -fPIC
int level;
__attribute__((noinline)) int sense(void) { return level; }
__attribute__((noinline, visibility("hidden"))) int relay(void) { return sense() + 1; }
--- lib-user.c -fPIC
int relay(void);
void run(void) { relay(); relay(); }
--- main.c
int printf(const char *, ...), calls;
void run(void);
int sense(void) { return ++calls; }
int main(void) { run(); printf("%d", calls); }
END

program thrown 'caught' <<'END'
--- lib-idle.cpp -fPIC
void hook() {}
--- lib-user.cpp -fPIC
void hook();
const char *run() { try { hook(); } catch (int) { return "caught"; } return "missed"; }
--- main.cpp
extern "C" int printf(const char *, ...);
const char *run();
void hook() { throw 1; }
int main() { printf("%s", run()); }
END

program constant 7 <<'END'
--- lib-value.c -fPIC
const int limit = 3;
--- lib-user.c -fPIC
extern const int limit;
int one(void);
int run(void) { return limit * one(); }
--- lib-one.c -fPIC
__attribute__((visibility("hidden"))) int one(void) { return 1; }
--- main.c
int printf(const char *, ...), run(void);
const int limit = 7;
int main(void) { printf("%d", run()); }
END

program bound-in-its-file '1 2 2 1' <<'END'
--- lib-own.c -fPIC -fno-semantic-interposition
volatile int one = 1;
__attribute__((noinline)) int which(void) { return one; }
PADDING
int from_own_file(void) { return which(); }
void *own_address(void) { return which; }
--- lib-other.c -fPIC -fno-semantic-interposition
int which(void);
int from_other_file(void) { return which(); }
void *address(void) { return which; }
--- main.c
int printf(const char *, ...), from_own_file(void), from_other_file(void), (*address(void))(void), (*own_address(void))(void);
int which(void) { return 2; }
int main(void) { printf("%d %d %d %d", from_own_file(), from_other_file(), address()(), own_address()()); }
END

program weak-default 2 <<'END'
--- default.c
__attribute__((weak, const)) int hook(void) { return 0; }
__attribute__((noinline)) int relay(void) { return hook() + 1; }
--- main.c
int printf(const char *, ...), relay(void), calls;
int main(void) { relay(); relay(); printf("%d", calls); }
--- winner.c
extern int calls;
int hook(void) { return ++calls; }
END
