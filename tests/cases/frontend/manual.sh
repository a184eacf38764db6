# shellcheck shell=bash
# Every command has help, and a place in the manual page and in each shell's completions.
# shellcheck source=tests/tools.sh
source "$TESTS/tools.sh"
set_up
mapfile -t commands < <(ingot --help | sed -n '/^Commands:/,/^$/s/^  \([^ ]*\) .*/\1/p')
[[ " ${commands[*]} " == *' cc c++ cargo ar ranlib nm '*' plugin-path '* ]]
man --warnings -l .prefix/share/man/man1/ingot.1 2>warnings >page
prints '' cat warnings
for command in "${commands[@]}"; do
    ingot "$command" --help >own
    grep -F "Usage: ingot $command" own
    ingot help "$command" >own
    grep -F "Usage: ingot $command" own
    grep -F "   ingot $command" page
done
has '^ +--gc-sections$' cat page
has 'Remove sections that nothing uses' cat page
fails ingot help nonsense

completed_by_bash() {
    bash -c 'source .prefix/share/bash-completion/completions/ingot
        COMP_WORDS=("$@") COMP_CWORD=$(($# - 1)) && _ingot ingot "${@: -1}" "${@: -2:1}" && echo "${COMPREPLY[@]}"' - "$@"
}
prints ranlib completed_by_bash ingot ran
prints --defined-only completed_by_bash ingot nm --def
prints --lto-print-changes completed_by_bash ingot --lto-print-c
has '^--thin' fish --no-config -c 'source .prefix/share/fish/vendor_completions.d/ingot.fish; complete -C "ingot ar --th"'
zsh -n .prefix/share/zsh/site-functions/_ingot
has plugin-path cat .prefix/share/zsh/site-functions/_ingot
