# shellcheck shell=bash
# A truncated or corrupted object, dylib, universal file or stub gives an output or an error, never a crash.
# shellcheck source=tests/macho/helpers.sh
source "$TESTS/macho/helpers.sh"
cat >rich.cpp <<'END'
extern "C" int puts(const char *);
thread_local int counter = 3;
struct Guard { ~Guard() { puts("guard"); } } global;
int (*pointer)(const char *) = puts;
int main(int count, char **) { Guard guard; asm volatile(".cfi_escape 0"); return pointer("x") + counter * 1.37 * count; }
END
cat >libtiny.tbd <<'END'
--- !tapi-tbd
tbd-version: 4
targets: [ arm64-macos ]
install-name: /usr/lib/libtiny.dylib
exports:
  - targets: [ arm64-macos ]
    symbols: [ _puts, '$ld$hide$os13.0$_x' ]
END
mac_cc -O1 -c rich.cpp -o arm64.o
cpu=x86_64 mac_cc -O1 -c rich.cpp -o x86_64.o
llvm-lipo-22 -create arm64.o x86_64.o -segalign arm64 8 -segalign x86_64 8 -output both.o
cpu=x86_64 mac_ld -dylib x86_64.o -undefined dynamic_lookup -o librich.dylib
python3 - <<'END'
import os, random, subprocess
random.seed(1)
statuses = set()
for name, cpu in ("arm64.o", "arm64"), ("x86_64.o", "x86_64"), ("both.o", "arm64"), ("librich.dylib", "x86_64"), ("libtiny.tbd", "arm64"):
    whole = open(name, "rb").read()
    places = [at for at in range(len(whole)) if any(whole[max(at - 4, 0):at + 4])]
    for round in range(int(os.environ.get("ROUNDS", 100))):
        data = bytearray(whole[:random.choice(places)] if round % 10 == 0 else whole)
        for at in random.sample(places, 2 if round % 10 else 0):
            data[at] = random.choice([0, 1, 0x7F, 0xFF, data[at] ^ 1 << random.randrange(8)])
        open("damaged", "wb").write(data)
        link = [os.environ["INGOT"], "-arch", cpu, "-macos_version_min", random.choice(["11", "13"]), "-dylib", "damaged"]
        run = subprocess.run([*link, "-undefined", "dynamic_lookup", "--threads=1", "-map", "map"], capture_output=True, timeout=60)
        assert run.returncode == 0 or run.returncode == 1 and b"ingot: error" in run.stderr, (name, round, run.stderr)
        statuses.add(run.returncode)
assert statuses == {0, 1}
END
