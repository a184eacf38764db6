# shellcheck shell=bash
# A mistake in a script is named with its line, and a damaged script never crashes the linker.
echo 'int data = 1; __attribute__((section(".odd"))) int odd = 2; int _start(void) { return data + odd; }' >main.c
cc -fno-pic -c main.c
rejects() { echo "$2" >bad.ld && fails "$INGOT" -T bad.ld main.o "${@:3}" && grep -Fq -- "$1" errors; }
rejects "bad.ld:2: expected \`;\`" $'a = 1;\nb = 2 c = 3;'
rejects "bad.ld:1: missing is not defined" 'a = missing * 2;'
rejects "a needs missing, which is not defined" 'a = missing;'
rejects "division by zero" 'SECTIONS { . = 1 / 0; }'
rejects "do not settle" 'SECTIONS { .text : { *(.text) . += SIZEOF(.text); } }'
rejects "cannot move backwards" 'SECTIONS { .text : { *(.text) . = . - 1; } }'
rejects "two sections overlap in memory" 'SECTIONS { .text 0x1000 : { *(.text) } .data 0x1001 : { *(.data) } }'
rejects "region ROM, which MEMORY does not have" 'SECTIONS { .text : { *(.text) } >ROM }'
rejects "PHDRS has no segment code" 'PHDRS { text PT_LOAD; } SECTIONS { .text : { *(.text) } :code }'
rejects "odd, which is in a discarded section" 'SECTIONS { /DISCARD/ : { *(.odd) } }'
rejects "does not place main.o:(.odd)" 'SECTIONS { .text : { *(.text) } }' --orphan-handling=error
rejects "the OVERLAY has no sections" 'SECTIONS { OVERLAY : { } }'
rejects "includes itself" 'INCLUDE bad.ld'
rejects "nested too deeply" "a = $(printf '(%.0s' {1..5000})"
rejects "larger than the address space" 'SECTIONS { .text : { *(.text) . = -1; } }'

script='MEMORY { R (rwx) : o = 0x1000, l = 4K } PHDRS { t PT_LOAD FILEHDR; } SECTIONS { . = 0x10000 ; .text ALIGN ( 8 ) :
AT ( 0x9000 ) { KEEP ( * ( SORT ( .text* ) ) ) . += 4 ; LONG ( x ) } :t = 0x90 .data : { x = . ; * ( .data ) } > R }'
read -rd '' -a words <<<"$script" || true
replacements=("" 0 -1 0xfffffffffffffff0 . "(" "}" x .text)
RANDOM=1
for _ in {1..150}; do
    damaged=("${words[@]}")
    damaged[RANDOM % ${#words[@]}]=${replacements[RANDOM % ${#replacements[@]}]}
    echo "${damaged[*]}" >bad.ld
    "$INGOT" -T bad.ld main.o -o app 2>/dev/null || fails "$INGOT" -T bad.ld main.o -o app
done
