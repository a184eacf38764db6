# shellcheck shell=bash
# Input beyond the limits of docs/limits.md is refused, and long chains within them work, under caps on memory and time.
echo 'int start(void) { return 1; }' >main.c
cc -fPIC -c main.c
capped() { (ulimit -v 4000000 -t 20 && exec "$INGOT" "$@"); }
# generate PYTHON: writes the value of the expression to ./input.
generate() { python3 -c "lines = lambda count, line: ''.join(line.format(i, i + 1) + '\n' for i in range(count))
print($1)" >input; }
# refused PATTERN PYTHON ARGUMENT...
refused() {
    generate "$2"
    fails capped "${@:3}" -o out
    has "$1" cat errors
}

script=(main.o -e start -T input)
for expression in '"(" * 10**5 + "1" + ")" * 10**5' '"-~" * 10**5 + "1"' '"1 + " * 10**5 + "1"' '"1 ? 1 : " * 10**5 + "1"'; do
    refused 'nested too deeply' "'a = ' + $expression + ';'" "${script[@]}"
done
refused 'includes itself' '"INCLUDE input"' "${script[@]}"
refused 'includes itself' '"INPUT(input input)"' input
refused 'do not settle' 'lines(100, "a{} = a{} | 1;") + "a100 = 2;"' "${script[@]}"
refused 'input:1: a0 rests on a chain of more than 10000' 'lines(10**5, "a{} = a{} | 1;") + "a100000 = 2;"' "${script[@]}"
# The branches that are not taken settle at once, but still decide whether the value is an address.
refused 'a0 rests on a chain' 'lines(10**4, "a{} = 1 ? 5 : a{};") + "a10000 = start;"' "${script[@]}"
refused 'more than 32766 versions' 'lines(40000, "V{} {{ }};")' -shared main.o --version-script input
refused 'a0 needs a., which is not defined' '"a0 = a1; a1 = a0;"' "${script[@]}"
for chain in 'lines(10**5, "a{} = a{} + 1;") + "a100000 = 0; end = a0;"' \
    '"a0 = 0; end = a100000;" + lines(10**5, "PROVIDE(a{1} = a{0} + 1);")' \
    '"end = a0; a100000 = 0;" + lines(10**5, "PROVIDE(a{} = a{} + 1);")'; do
    generate "$chain"
    capped "${script[@]}" -o out
    has '^0*186a0 A end$' llvm-nm-22 out
done

refused 'includes itself' '"@input @input"' @input
refused 'includes itself' '"@input @input"' -arch arm64 @input
refused 'unknown option' '"--" + "a" * 10**7' @input

refused 'nested too deeply' '"@a = external global " + "[1 x " * 10**5 + "i8" + "]" * 10**5' as input
refused 'nested too deeply' '"@a = global ptr " + "getelementptr (i8, ptr " * 10**5 + "@a" + ")" * 10**5' as input
refused 'nested too deeply' '"!0 = " + "!{" * 10**5 + "}" * 10**5' as input
refused 'more than 1000 deep' '"%t0 = type {i8}\n" + lines(10**5, "%t{1} = type {{ %t{0} }}")' as input
refused 'more than 100000 digits' '"@a = global i8388608 " + "9" * 10**7' as input
refused 'found .splat' '"@a = global <4000000000 x i8> splat (i8 1)"' as input
generate '"%t0 = type {i8}\n" + lines(1100, "%t{1} = type {{ %t{0} }}") + "@a = global %t1100 zeroinitializer"'
opt-22 -mtriple=x86_64-linux-gnu input -o deep.bc
fails capped -shared deep.bc --no-lto-fallback -o out
has 'more than 1000 deep' cat errors

stub=(-arch arm64 -macos_version_min 13 -dylib input)
refused 'recursion limit|nests too deeply' '"--- !tapi-tbd\ntbd-version: 4\nx: " + "[" * 10**5' "${stub[@]}"
refused 'recursion limit' '"{\"tapi_tbd_version\": 5, \"a\": " + "[" * 10**5' "${stub[@]}"
refused 'YAML alias' '"--- !tapi-tbd\na0: &a0 [x]\n" + lines(60, "a{1}: &a{1} [*a{0}, *a{0}]")' "${stub[@]}"
