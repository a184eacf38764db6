# shellcheck shell=bash
# An --as-needed library is needed only for a strong reference from live code.
for name in strong weak dead; do
    echo "int $name(void) { return 1; }" >$name.c
    link_c -shared -fPIC $name.c -o lib$name.so
done
cat >main.c <<'EOF'
#include <stdio.h>
int strong(void), weak(void) __attribute__((weak)), dead(void);
int unused(void) { return dead(); }
int main(void) { printf("%d %d", strong(), weak != 0); }
EOF
cc -ffunction-sections -c main.c
needed() { llvm-readelf-22 -d app | grep -Eo 'lib(strong|weak|dead)' | xargs; }
link_app() { link_c main.o -L. -Wl,-rpath,"$PWD" "$@" -o app; }
link_app -Wl,--as-needed,--gc-sections -lstrong -lweak -ldead
prints libstrong needed
prints "1 0" ./app
link_app -Wl,--as-needed -lstrong -lweak -ldead -Wl,--no-as-needed -lweak
prints "libstrong libweak libdead" needed
prints "1 1" ./app
