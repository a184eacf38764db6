# shellcheck shell=bash
# The jobserver, --thinlto-jobs and the memory budget each hold back partitions.
# shellcheck source=tests/cases/cache/common.bash
source "$TESTS/cases/cache/common.bash"
backend=llvm
make_program
at_once() { count 'partitions compiled at once, at most'; }
flags=-Wl,--no-lto-cache,--threads=3

relink $flags
[ "$(at_once)" -ge 2 ]
for limit in --thinlto-jobs=1 -plugin-opt=jobs=1 --lto-memory-budget=1m; do
    relink $flags,$limit
    prints 1 at_once
done

# A real make, with tokens in a pipe. It complains about any that do not come back.
printf 'app:\n\t+clang-22 --ld-path=%s main.o a.o b.o c.o d.o %s,--time,--lto-backend=llvm -o app 2>report\n' "$INGOT" $flags >Makefile
printf 'busy: app other\nother:\n\t@until [ -e app ]; do sleep 0.05; done\n' >>Makefile
rm app
MAKEFLAGS='' make -j2 busy 2>complaints
prints 1 at_once
rm app
MAKEFLAGS='' make -j2 app 2>>complaints
prints 2 at_once
cmp cold app
test ! -s complaints

# Tokens in a named pipe, as newer makes and ninja have them.
mkfifo tokens
exec 7<>tokens
for variable in MAKEFLAGS CARGO_MAKEFLAGS; do
    unset MAKEFLAGS CARGO_MAKEFLAGS
    export "$variable=-j --jobserver-auth=fifo:$PWD/tokens"
    relink $flags
    prints 1 at_once
    printf + >&7
    relink $flags
    prints 2 at_once
    read -r -n 1 -t 1 -u 7 token
    [ "$token" = + ]
done

# make closes its pipe to a rule without `+`.
CARGO_MAKEFLAGS='-j --jobserver-auth=20,21' relink $flags
[ "$(at_once)" -ge 2 ]
