# shellcheck shell=bash
# Sections and relocations that only libLLVM writes still come out, and the screen knows of them beforehand.
# shellcheck source=tests/cases/backend/both-targets.bash
source "$TESTS/cases/backend/both-targets.bash"
files <<'END'
--- main.c
__thread int own;
__attribute__((section(".llvm_own"), used)) int placed = 1;
int main(void) { return own++; }
END
link_by ingot cc -fprofile-instr-generate -fcoverage-mapping main.c -o app
run ./app
llvm-profdata-22 merge default.profraw -o app.profdata
has '1\|int main' llvm-cov-22 show -instr-profile=app.profdata app

link_by ingot cc -fPIC -shared -mtls-dialect=gnu2 main.c -o lib.so
has TLSDESC llvm-readelf-22 -r lib.so
link_by ingot cc -g -gpubnames main.c -o app
has debug_names llvm-readelf-22 -S app
