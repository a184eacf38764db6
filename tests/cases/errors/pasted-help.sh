# shellcheck shell=bash
# An option that is pasted from the help, placeholder and all, never crashes either linker.
paste_each() {
    local option status
    "$INGOT" "$@" --help | grep -oE '^ +-[^ ,]+' >options
    [ "$(wc -l <options)" -gt 50 ]
    while read -r option; do
        status=0
        "$INGOT" "$@" "$option" >/dev/null 2>&1 || status=$?
        [ "$status" -le 1 ]
    done <options
}
paste_each -arch arm64
paste_each -m elf_x86_64
