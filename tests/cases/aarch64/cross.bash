# shellcheck shell=bash
# Turns the prelude's compilers into cross compilers, and adds `arm` to run what they make.
cc() { clang-22 --target=aarch64-linux-gnu "$@"; }
cxx() { clang++-22 --target=aarch64-linux-gnu "$@"; }
arm() { qemu-aarch64 -cpu max,pauth-impdef=on -L /usr/aarch64-linux-gnu "$@"; }
