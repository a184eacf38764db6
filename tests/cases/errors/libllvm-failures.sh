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
grep -q 'in the function deep,' errors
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
grep -q 'in the function foreign,' errors
grep -q 'foreign\.bc' errors
grep -q -- --reproduce errors

echo 'void bad(void) { __asm__("no_such_instruction"); }' >bad.c
cc -O1 -flto -c bad.c
fails "$INGOT" main.o bad.o -u bad -o app
grep -q no_such_instruction errors
grep -q 'bad\.[co]' errors
[ ! -e app ]

# The assembler keeps these bytes in memory, and they do not fit.
printf '%s\n' 'void large(void) { __asm__(".rept 400\n.rept 1000000\n.quad 1,2,3,4\n.endr\n.endr"); }' >large.c
cc -O1 -flto -c large.c
(ulimit -v 1000000 && fails "$INGOT" --threads=1 main.o large.o -u large -o app)
grep -q 'libLLVM ran out of memory' errors
grep -q 'large\.[co]' errors

# The system's answer to a lack of memory is a kill. With a warm cache, the link would try again.
mkfifo gate
printf '%s\n' 'void waits(void) { __asm__(".include \"gate\""); }' >waits.c
cc -O1 -flto -c waits.c
"$INGOT" --threads=1 --no-lto-cache main.o waits.o -u waits -o app 2>errors &
exec 3>gate
pkill -KILL -P $! -f ingot-llvm
exec 3>&-
if wait $!; then false; fi
grep -q 'libLLVM was killed.*out of memory' errors
[ ! -e app ]
