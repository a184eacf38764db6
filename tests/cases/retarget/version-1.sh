# shellcheck shell=bash
# Programs with the first format open whole. These files must never be made again: they stand for what users have.
# shellcheck source=tests/cases/retarget/secrets.bash
source "$TESTS/cases/retarget/secrets.bash"
retarget() { "$INGOT" retarget --cpu=x86-64-v2 "$@"; }
sample() { install "$TESTS/cases/retarget/$1" "$2"; }

sample version-1.elf old
retarget old
prints 'stored 42' ./old

# The program of secrets.bash, with -g.
sample version-1-debug.elf old
has 'stripped +no' retarget old --info
retarget old -o new
runs ./new
for name in secret_field secret_native_field secret_folder; do has $name llvm-dwarfdump-22 new; done
has ' t secret_function' llvm-nm-22 new

# The result has today's format, which strip can clean.
strip new
keeps_secrets new
retarget new
runs ./new

# It cannot clean the first, but retargeting does.
for option in --strip-all --strip-debug; do
    strip $option old -o stripped
    has secret_field stored_text stripped
    retarget stripped
    keeps_secrets stripped
    runs ./stripped
done

sample version-1-side.elf app
sample version-1-side.bc side.bc
for _ in first second; do
    retarget app --bitcode=side.bc
    runs ./app
    has ' t secret_function' llvm-nm-22 app
done
strip app
retarget app --bitcode=side.bc
keeps_secrets app

# A link refuses each of these: an object that asks for an executable stack, an empty version script, a no-break space in
# a second script and in a symbol order, and a comment that is never closed. In that script, a CR ends no comment, and
# a `#` in a word starts none.
sample version-1-slips.elf library
exports() { llvm-nm-22 -Dj --defined-only "$1" | xargs; }
prints 'later shown' exports library
for _ in first second; do
    retarget library
    prints 'later shown' exports library
    has 'GNU_STACK.* RW +0x' llvm-readelf-22 -l library
done

# Its link folded `a * b + c` with one rounding: in loops of three rounds from a variable index or pointer, and in the odd
# rounds of a long loop. `long_ramp` has 4,096 rounds, of which none is folded.
sample version-1-floats.elf old
"$INGOT" retarget old --cpu=x86-64-v3 -o new
prints "$(./old)" qemu-x86_64 -cpu max ./new
"$INGOT" retarget old --cpu=znver4 -o new
has 'vmulpd.*zmm' llvm-objdump-22 -d --disassemble-symbols=long_ramp new
