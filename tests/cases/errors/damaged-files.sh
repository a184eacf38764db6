# shellcheck shell=bash
# No change to a byte of an object, an archive or a shared library makes the linker crash.
cat >main.cpp <<'EOF'
extern "C" int puts(const char *);
thread_local int count;
inline int shared() { return puts("text") + count; }
int (*pointer)() = shared;
int run() { try { return shared(); } catch (...) { return 0; } }
EOF
cxx -fPIC -ffunction-sections -c main.cpp
llvm-ar-22 rc archive.a main.o
echo 'int data = 1; int puts(const char *); int get(void) { return puts(""); }' >library.c
echo 'V1 { *; };' >versions
link_c -shared -fPIC -s -nostartfiles library.c -Wl,--version-script=versions -o library.so
echo 'extern int data; int get(void); int _start(void) { return data + get(); }' >user.c
cc -fno-pic -c user.c
python3 - "$INGOT" <<'EOF'
import os, random, subprocess, sys
links = [
    ("main.o", ["-shared"]),
    ("main.o", ["-shared", "--gc-sections", "--icf=all", "--pack-dyn-relocs=relr", "-Map=map"]),
    ("main.o", ["-pie", "-z", "undefs", "--icf=safe"]),
    ("archive.a", ["-shared", "--whole-archive"]),
    ("library.so", ["user.o"]),
]
chance = random.Random(1)
outcomes = set()
for _ in range(int(os.environ.get("ROUNDS", 300))):
    original, flags = chance.choice(links)
    damaged = bytearray(open(original, "rb").read())
    for _ in range(chance.randint(1, 4)):
        damaged[chance.randrange(len(damaged))] = chance.choice([0, 1, 2, 8, 0x7F, 0x80, 0xFF, chance.randrange(256)])
    open("damaged.o", "wb").write(damaged)
    link = subprocess.run([sys.argv[1], *flags, "--eh-frame-hdr", "--threads=1", "damaged.o", "-o", "out"], capture_output=True)
    assert link.returncode in (0, 1), link.stderr.decode(errors="replace")
    outcomes.add(link.returncode)
assert outcomes == {0, 1}
EOF
