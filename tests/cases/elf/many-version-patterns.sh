# shellcheck shell=bash
# Thousands of overlapping globs in many versions give each symbol the version that lld gives it.
python3 - <<'EOF'
with open("lib.s", "w") as code:
    for i in range(3000):
        for name in f"api_{i}_get", f"x{i}y", f"_Z{len(str(i)) + 1}f{i}v":
            print(f".globl {name}\n{name}:", file=code)
with open("versions", "w") as script:
    for i in range(0, 2000, 2):
        print(f'V{i} {{ api_{i}*; *[wx]{i}?; extern "C++" {{ f{i}?*; }}; local: *_{i + 1}_*; }};', file=script)
EOF
cc -c lib.s
ld.lld-22 -shared lib.o --version-script versions -o lld.so
"$INGOT" -shared lib.o --version-script versions -o ingot.so
llvm-nm-22 -D -j lld.so >expected
has '^api_1234_get@@V1234$' cat expected
llvm-nm-22 -D -j ingot.so | diff expected -
