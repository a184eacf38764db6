# shellcheck shell=bash
# Response files may nest, quote, and come from Windows; paths need not be UTF-8.
cat >start.s <<'EOF'
.globl _start
_start: mov $60, %eax; xor %edi, %edi; syscall
EOF
cc -c start.s -o "with space.o"
printf '\xEF\xBB\xBF-o "the app"\r\n@inner\r\n' >outer
printf '%s\n' 'with\ space.o' >inner
"$INGOT" @outer
"./the app"

cp "with space.o" $'\xFF.o'
"$INGOT" $'\xFF.o' -o $'\xFE'
cmp $'\xFE' "the app"

has "^ingot [0-9.]+ .*compatible with GNU linkers" "$INGOT" --version
has "compatible with GNU linkers" "$INGOT" -v
# What libtool would take for a linker without version scripts, and what Linux's build looks for.
lacks " [01]\." "$INGOT" -v
has " LLD [0-9]+\." "$INGOT" --version
has "compatible with GNU linkers" link_c -Wl,--version
has "--gc-sections +Remove" "$INGOT" --help
