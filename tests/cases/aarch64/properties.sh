# shellcheck shell=bash
# BTI and PAC are claimed only if every input has them, and shape the PLT; vector calls are bound at start-up.
# shellcheck source=tests/cases/aarch64/cross.bash
source "$TESTS/cases/aarch64/cross.bash"
files <<'EOF'
--- library.c
int import(void);
int twice(void) { return 2 * import(); }
--- vector.c
__attribute__((aarch64_vector_pcs)) int import(void);
__asm__(".variant_pcs import");
int call(void) { return import() + 1; }
--- main.c
int twice(void);
int import(void) { return 21; }
int main(void) { return twice() - 42; }
EOF
for form in -fno-lto -flto; do
    cc -O2 -fPIC $form -mbranch-protection=standard -c library.c
    "$INGOT" -shared library.o -z bti-report=error -o library.so
    has "aarch64 feature: BTI, PAC" llvm-readelf-22 -n library.so
    has AARCH64_BTI_PLT llvm-readelf-22 -d library.so
    has "bti.*c" llvm-objdump-22 -d -j .plt library.so
    link_c main.c ./library.so -o app
    arm ./app
done
"$INGOT" -shared library.o -z pac-plt -o library.so
has autia1716 llvm-objdump-22 -d -j .plt library.so

cc -O2 -fPIC -c vector.c
"$INGOT" -shared vector.o library.o -o out.so
lacks "aarch64 feature" llvm-readelf-22 -n out.so
has AARCH64_VARIANT_PCS llvm-readelf-22 -d out.so
has "VARIANT_PCS.*import" llvm-readelf-22 --dyn-syms out.so
fails "$INGOT" -shared vector.o library.o -z bti-report=error
grep -q "vector.o is not marked as built for BTI" errors
"$INGOT" -shared vector.o library.o -z force-bti -o out.so 2>warnings
grep -q "warning: vector.o is not marked" warnings
has "aarch64 feature: BTI" llvm-readelf-22 -n out.so
fails "$INGOT" -shared library.o -z shstk
grep -q "shstk is only for x86-64" errors

echo data >raw
"$INGOT" -shared library.o -b binary raw -z bti-report=error -z now -o library.so
has "aarch64 feature: BTI, PAC" llvm-readelf-22 -n library.so
has "bti.*c" llvm-objdump-22 -d -j .plt.got library.so
arm ./app
