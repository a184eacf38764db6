# shellcheck shell=bash
# Linux programs for 64-bit RISC-V.
# shellcheck source=tests/cases/cross/linux.bash
source "$TESTS/cases/cross/linux.bash"
emulate() { qemu-riscv64 -L /usr/riscv64-linux-gnu "$@"; }
target=(--target=riscv64-linux-gnu)
executable_kinds
thread_local_storage
has 'RVC, double-float ABI' readelf -h app
