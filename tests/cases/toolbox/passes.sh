# shellcheck shell=bash
# Runs the RUN lines of each file under passes/, with `%s` for the file's path. LLVM must accept every result too.
ingot() { "$INGOT" "$@" | tee result; }
FileCheck() { FileCheck-22 "$@"; }
for test in "$TESTS"/cases/toolbox/passes/*.ll; do
    sed -n 's/^; RUN: //p' "$test" >commands
    [ -s commands ]
    while read -r command; do
        eval "${command//%s/\"\$test\"}"
        opt-22 -passes=verify -disable-output result
    done <commands
done
