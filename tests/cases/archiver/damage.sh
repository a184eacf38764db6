# shellcheck shell=bash
# Archives with bytes changed at random get a listing or an error, and never a crash.
# shellcheck source=tests/tools.sh
source "$TESTS/tools.sh"
varied_objects
ingot ar rc gnu.a a-name-longer-than-fifteen.o elf.o
ingot ar rc darwin.a macho.o darwin-bitcode.o
python3 - <<'END'
import os, random, subprocess
random.seed(1)
statuses = set()
for round in range(150):
    data = bytearray(open(random.choice(["gnu.a", "darwin.a"]), "rb").read())
    for _ in range(random.randint(1, 12)):
        data[random.randrange(random.choice([700, len(data), len(data)]))] = random.choice([0, 57, 255, random.randrange(256)])
    open("damaged.a", "wb").write(data)
    for command in ["nm", "-sC"], ["ar", "tv"], ["ranlib"]:
        run = subprocess.run([os.environ["INGOT"], *command, "damaged.a"], capture_output=True, timeout=20)
        assert run.returncode in (0, 1), (round, command, run.stderr)
        statuses.add(run.returncode)
    assert run.returncode == 0 or open("damaged.a", "rb").read() == data
assert statuses == {0, 1}
END
