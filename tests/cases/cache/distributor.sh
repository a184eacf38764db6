# shellcheck shell=bash
# A DTLTO distributor compiles the cache's misses; whatever it loses is compiled here.
# shellcheck source=tests/cases/cache/common.bash
source "$TESTS/cases/cache/common.bash"
backend=llvm
make_program
cat >distribute <<'END'
#!/usr/bin/env python3
"""Runs each job in a folder that has only the files which the job lists, then does what its argument says."""
import json, pathlib, shutil, subprocess, sys, tempfile
mode, plan = sys.argv[1], json.load(open(sys.argv[-1]))
shutil.copy(sys.argv[-1], "plan.json")
for job in plan["jobs"] if mode != "fail" else sys.exit(3):
    with tempfile.TemporaryDirectory() as remote:
        moved = {name: f"{remote}/{i}" for i, name in enumerate(job["inputs"] + job["outputs"])}
        for name in job["inputs"]:
            shutil.move(name, moved[name])
        command = [moved.get(word, word) for word in plan["common"]["args"] + job["args"]]
        subprocess.run(command, cwd=remote, env={}, check=True)
        for name in job["outputs"] if mode != "lose" else []:
            pathlib.Path(name).write_bytes(pathlib.Path(moved[name]).read_bytes()[mode == "damage":])
END
chmod +x distribute
distributed() { relink -Wl,--thinlto-distributor=./distribute,--thinlto-distributor-arg="$1" "${@:2}"; }

distributed run -Wl,--thinlto-remote-compiler=clang-22,--thinlto-remote-compiler-arg=-g
prints "$(count partitions)" count 'partitions compiled by the distributor'
does_not_report 'warning|load libLLVM'

# The file has the fields that lld writes.
shape() { python3 -c 'import json; p = json.load(open("plan.json")); print(sorted(p["common"]), sorted(p["jobs"][0]))'; }
ours=$(shape)
fails cc -flto=thin -fuse-ld=lld -fthinlto-distributor=./distribute -Xthinlto-distributor=fail main.o a.o b.o c.o d.o
has clang cat plan.json
prints "$ours" shape

rm plan.json
distributed run
test ! -e plan.json
write_part b 9 >b.c
cc -O1 -flto=thin -c b.c
link_program -Wl,--no-lto-cache -o cold
distributed run
prints 1 count 'partitions compiled by the distributor'

for fault in 'fail:exit status: 3' "lose:cannot read a job's output" 'damage:is damaged'; do
    distributed "${fault%%:*}" -Wl,--no-lto-cache
    reports 'warning: 1 of 1 distributed jobs gave no result'
    reports "${fault#*:}"
done
relink -Wl,--no-lto-cache,--thinlto-distributor=./missing
reports 'cannot run ./missing'

mkdir old
LC_ALL=C sed -E 's/(ingot-sources-)[0-9a-f]{4}/\1beef/' "$INGOT" >old/ingot
chmod +x old/ingot
distributed run -Wl,--no-lto-cache,--thinlto-remote-compiler="$PWD/old/ingot"
reports 'another build of Ingot'
lacks ingot-jobs ls -a

fails "$INGOT" compile-job a.o -o out
has 'no job of Ingot' cat errors
