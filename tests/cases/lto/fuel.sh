# shellcheck shell=bash
# The program is right wherever --lto-fuel stops the passes; with none they change nothing, and with enough, all.
cxx -O2 -flto -c "$TESTS"/cases/lto/sources/{main,library}.cpp
link_cxx main.o library.o -Wl,--lto-print-changes -o unlimited >all-changes
link_cxx main.o library.o -Wl,--lto-print-changes,--lto-fuel=0 -o app >changes
prints "removed unreached(int)" cat changes
prints "done 72" ./app
for fuel in $(seq 200); do
    link_cxx main.o library.o -Wl,--lto-print-changes,--lto-fuel="$fuel" -o app >changes 2>warnings
    prints "done 72" ./app
    grep -q "out of fuel; the last change was to" warnings || break
done
[ "$fuel" -gt 5 ]
cmp changes all-changes
cmp app unlimited
