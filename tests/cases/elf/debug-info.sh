# shellcheck shell=bash
# Debug sections are relocated, compressed or not, describe no removed code, and can be stripped.
cat >main.c <<'EOF'
__thread int per_thread = 3;
int unused(int n) { return n * n; }
int helper(int);
int main(void) { return helper(per_thread) - 4; }
EOF
printf '\nint helper(int n) { return n + 1; }\n' >helper.c
for flags in -gdwarf-4 -gdwarf-5 -gz=zlib -gz=zstd; do
    cc -g $flags -O1 -ffunction-sections -c main.c helper.c
    link_c main.o helper.o -o app
    llvm-dwarfdump-22 --verify --quiet app
    link_c -Wl,--gc-sections main.o helper.o -o app
    ./app
    has 'helper\.c:2' llvm-symbolizer-22 -e app "0x$(llvm-nm-22 app | awk '$3 == "helper" { print $1 }')"
    has 'DW_AT_low_pc.*0x0+\)' llvm-dwarfdump-22 --name=unused app
done
link_c -Wl,-S main.o helper.o -o app
lacks '\.debug_' llvm-readelf-22 -S app
has '\.symtab' llvm-readelf-22 -S app
link_c -s main.o helper.o -o app
lacks '\.debug_|\.symtab' llvm-readelf-22 -S app
./app
