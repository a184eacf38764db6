# shellcheck shell=bash
# A file that an LLVM option names is part of every key, and of a remote job.
echo 'int one(void) { return 1; } int two(void) { return 2; }' >lib.c
cc -O2 -fPIC -flto=thin -c lib.c
clang-14 -O2 -fPIC -flto -c lib.c -o old.o
link() { "$INGOT" -shared --time "$@" 2>report; }

# follows_edit FILE BEFORE AFTER ARGUMENT...: the edit changes the output, and a warm link sees that.
follows_edit() {
    echo "$2" >"$1"
    link "${@:4}" -o before.so
    link "${@:4}" -o before.so
    has 'the optimizer did not run' cat report
    echo "$3" >"$1"
    link "${@:4}" -o warm.so
    link "${@:4}" --no-lto-cache -o cold.so
    cmp warm.so cold.so
    fails cmp before.so warm.so
}
echo @inner >outer
follows_edit options -align-all-functions={4,9} lib.o --mllvm=@options
follows_edit inner -align-all-functions={5,8} lib.o --mllvm=@outer
follows_edit inner -align-all-functions={5,8} old.o --mllvm=@outer
fails link lib.o --mllvm=@missing
has 'cannot read response file missing' cat report

# This option takes a path. No pass here reads the file, but Ingot cannot know that.
for spelling in --mllvm=-chr-function-list=list '--mllvm=-chr-function-list --mllvm=list' -plugin-opt=-dfsan-abilist=list; do
    for contents in one two; do
        echo "$spelling $contents" >list
        # shellcheck disable=SC2086 # One spelling has two words.
        link old.o $spelling -o lib.so
        lacks '(partitions|bitcode) reused' cat report
        # shellcheck disable=SC2086
        link old.o $spelling -o lib.so
        has 'the optimizer did not run' cat report
    done
done
# A pipe cannot be hashed.
link lib.o --mllvm=-chr-function-list=<(echo one) -o lib.so
has 'cannot be hashed' cat report

cat >distribute <<'END'
#!/usr/bin/env python3
"""Runs each job in the folder ./remote."""
import json, shutil, subprocess, sys
shutil.copy(sys.argv[-1], "plan.json")
plan = json.load(open(sys.argv[-1]))
for job in plan["jobs"]:
    subprocess.run(plan["common"]["args"] + job["args"], cwd="remote")
END
chmod +x distribute
mkdir remote
distributed() {
    link lib.o --no-lto-cache "$@" -o local.so
    link lib.o --no-lto-cache "$@" --thinlto-distributor=./distribute -o remote.so
    cmp local.so remote.so
}
echo -align-all-functions=3 >remote/options
distributed --mllvm=@options
has 'compiled by the distributor' cat report
echo other >remote/list
distributed --mllvm=-chr-function-list=list
has 'list, which an LLVM option names, is not here as the link saw it' cat report
has '"inputs":\["list"\]' cat plan.json
cp list remote
distributed --mllvm=-chr-function-list=list
has 'compiled by the distributor' cat report
