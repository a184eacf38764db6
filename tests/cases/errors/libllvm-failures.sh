# shellcheck shell=bash
# Whatever goes wrong inside libLLVM becomes an error that names the inputs.
echo 'int _start(void) { return 0; }' >main.c
cc -O1 -flto -c main.c
assemble() { { echo 'target triple = "x86_64-pc-linux-gnu"' && cat; } | llvm-as-22 -o "$1"; }

# The assembler recurses for each parenthesis, until its stack ends.
python3 - <<'END' | assemble deep.bc
print('define void @deep() {\n call void asm sideeffect ".long ' + "(" * 2_000_000 + '", ""()\n ret void\n}')
END
fails "$INGOT" main.o deep.bc -u deep -o app
grep -q 'libLLVM crashed' errors
grep -q 'deep\.bc' errors
grep -q -- --reproduce errors

assemble foreign.bc <<'END'
define void @foreign() {
  call void @llvm.aarch64.clrex()
  ret void
}
END
fails "$INGOT" main.o foreign.bc -u foreign -o app
grep -q 'LLVM cannot continue' errors
grep -q 'foreign\.bc' errors
grep -q -- --reproduce errors

echo 'void bad(void) { __asm__("no_such_instruction"); }' >bad.c
cc -O1 -flto -c bad.c
fails "$INGOT" main.o bad.o -u bad -o app
grep -q no_such_instruction errors
grep -q 'bad\.[co]' errors
[ ! -e app ]
