# shellcheck shell=bash
# The report adds up to the output, keeps names as text, and works in a browser with 100,000 symbols.
# shellcheck source=tests/cases/explain/program.bash
source "$TESTS/cases/explain/program.bash"
python3 - <<'PYTHON' >many.s
print('.section .note.GNU-stack,"",@progbits\n.data')
for name in ["</script><img src=x onerror=document.title=1><!--", *(f"many{n}" for n in range(100_000))]:
    print(f'.globl "{name}"\n"{name}": .skip {1 + len(name) * ord(name[-1]) % 23}')
PYTHON
cc -c many.s -o '<i>&amp;.o'
echo 'long double square(long double x) { return x * x; }' | cc -O2 -flto=thin -xc -c - -o square.o
link_c main.o relay.o libparts.a unused.o square.o '<i>&amp;.o' -Wl,-u,square \
    -Wl,--gc-sections,-u,many1,--lto-report=report.html,--lto-report=report.json -o app
readelf -SW app >sections
python3 "$TESTS/cases/explain/report.py"
