# shellcheck shell=bash
# The optimizer's work after an edit depends on the edit, and not on what else is in the program.
# shellcheck source=tests/cases/cache/common.bash
source "$TESTS/cases/cache/common.bash"
BODIES='unchanged bodies read, as the edit reached them'

# compile_b FLAG...: b.c has changed.
compile_b() {
    cc -O1 -flto=thin -c "$@" "$PWD/b.c"
    link_program -Wl,--no-lto-cache -o cold "${more[@]}"
}

for flag in -g0 -g; do
    more=()
    make_program $flag
    relink
    prints 0 count 'analyses reused'
    all=$(count 'analyses run')

    write_part b 9 >b.c
    compile_b $flag
    relink
    run=$(count 'analyses run') bodies=$(count "$BODIES")
    [ "$run" -gt 0 ]
    [ "$run" -lt $((all / 3)) ]
    # Without debug info, the rest of the file is only decoded and found to be as it was.
    [ $flag = -g ] || [ "$run" -lt 80 ]
    [ "$bodies" -lt 150 ]

    # Twice the program, and the same edit again.
    for part in e f g h; do
        write_part $part >$part.c
        cc -O1 -flto=thin $flag -c $part.c
        more+=("$part.o" "-Wl,-u,$part")
    done
    link_program -o app "${more[@]}"
    write_part b 11 >b.c
    compile_b $flag
    relink "${more[@]}"
    [ $(($(count 'analyses reused') + run)) -gt $((all * 3 / 2)) ]
    prints "$run" count 'analyses run'
    prints "$bodies" count "$BODIES"
    "$INGOT" cache clear
done
