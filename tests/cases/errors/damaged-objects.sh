# shellcheck shell=bash
# No change to a byte of an object's tables makes the linker crash.
cat >main.cpp <<'EOF'
extern "C" int puts(const char *);
thread_local int count;
inline int shared() { return puts("text") + count; }
int (*pointer)() = shared;
int run() { try { return shared(); } catch (...) { return 0; } }
EOF
cxx -fPIC -ffunction-sections -c main.cpp
python3 - "$INGOT" <<'EOF'
import os, random, subprocess, sys
original = open("main.o", "rb").read()
chance = random.Random(1)
outcomes = set()
for _ in range(int(os.environ.get("ROUNDS", 300))):
    damaged = bytearray(original)
    for _ in range(chance.randint(1, 4)):
        damaged[chance.randrange(len(damaged))] = chance.choice([0, 1, 2, 8, 0x7F, 0x80, 0xFF, chance.randrange(256)])
    open("damaged.o", "wb").write(damaged)
    flags = chance.choice([["-shared"], ["-shared", "--gc-sections", "--icf=all"], ["-pie", "-z", "undefs", "--icf=safe"]])
    link = subprocess.run([sys.argv[1], *flags, "--eh-frame-hdr", "--threads=1", "damaged.o", "-o", "out"], capture_output=True)
    assert link.returncode in (0, 1), link.stderr.decode(errors="replace")
    outcomes.add(link.returncode)
assert outcomes == {0, 1}
EOF
