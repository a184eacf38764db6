# shellcheck shell=bash
# Linux programs in Arm and Thumb code, on Debian's C library, which is Thumb.
# shellcheck source=tests/cases/cross/linux.bash
source "$TESTS/cases/cross/linux.bash"
emulate() { qemu-arm -L /usr/arm-linux-gnueabihf "$@"; }
target=(--target=arm-linux-gnueabihf -marm)
executable_kinds
target=(--target=arm-linux-gnueabihf -mthumb)
thread_local_storage
has 'hard-float ABI' readelf -h app
has 'Tag_ABI_VFP_args: VFP registers' readelf -A app
has 'ldr\s+pc, \[r12\]' llvm-objdump-22 -d -j .plt app
