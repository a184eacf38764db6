# shellcheck shell=bash
# program NAME EXPECTED [LINK_FLAG...]: builds the files on standard input in the folder NAME, without LTO and with each
# kind of bitcode, and each build prints EXPECTED. A file's own flags follow its name. Those whose names start with `lib`
# make a shared library, and `PADDING` in a file stands for enough code to end a partition.
program() {
    local name=$1 expected=$2 form source flags objects library link rust_lto padding
    shift 2
    mkdir "$name"
    cd "$name" || return
    cat >all
    files <all
    # shellcheck disable=SC2046,SC2183
    padding=$(printf '__attribute__((used)) static int pad%d(volatile int *p) { return p[0] * %d + p[1] * p[2] + p[3] * p[4] + p[5]; } ' \
        $(seq 500 | sed p))
    for form in -fno-lto -flto=thin -flto=full; do
        objects=()
        library=()
        link=(cxx "${INGOT_FLAGS[@]}" "-Wl,--fatal-warnings,--save-temps")
        rust_lto=yes
        if [ $form = -fno-lto ]; then
            link=(cxx -fuse-ld=lld)
            rust_lto=no
        fi
        while read -r _ source flags; do
            # shellcheck disable=SC2086
            case $source in
            *.h | *.ld | *.map) continue ;;
            *.rs) rustc --edition=2024 -O -Cpanic=abort --crate-type=lib --emit=obj "$source" -o "$source.o" \
                -Clinker-plugin-lto=$rust_lto ;;
            *) cc -O2 -w $form $flags "-DPADDING=$padding" -c "$source" -o "$source.o" ;;
            esac
            if [[ $source == lib* ]]; then library+=("$source.o"); else objects+=("$source.o"); fi
        done < <(grep '^--- ' all)
        rm -f app.lto.*
        if [ ${#library[@]} != 0 ]; then
            "${link[@]}" -O2 -shared "${library[@]}" -o libpart.so
            objects+=(./libpart.so)
        fi
        "${link[@]}" -O2 "${objects[@]}" "$@" -o app
        prints "$expected" ./app
    done
    cd .. || return
}
