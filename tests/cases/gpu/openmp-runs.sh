# shellcheck shell=bash
# The PTX of OpenMP's kernels and runtime computes the right results, when translated to run on the host's threads.
# shellcheck source=tests/cases/gpu/common.bash
source "$TESTS/cases/gpu/common.bash"
# shellcheck source=tests/cases/gpu/openmp.bash
source "$TESTS/cases/gpu/openmp.bash"
write_regions
# run_ptx FILE PROGRAM
run_ptx() {
    "$TESTS/cases/gpu/stand-in/ptx-to-c" <"$1" >device.c
    cc -shared -fPIC -w -I. "$TESTS/cases/gpu/stand-in/omptarget.c" -o device.so
    LD_PRELOAD=./device.so timeout 60 "$2" 2>modes
}
for level in 0 2; do
    openmp_compile --offload-arch=sm_80 -O$level regions.c twice.c
    link_openmp regions.o twice.o -Wl,--ptxas="$PTXAS_12",--lto-O$level,--save-temps -o app
    prints "$REGIONS_PRINT 1" run_ptx app.openmp.sm_80.lto.0.o ./app
done
prints 'mode 2 mode 3 mode 1 mode 1 mode 1' xargs <modes

# The translation is right for clang's own device link too.
PATH=$CUDA/bin:$PATH clang-19 -O2 -w --offload-link --cuda-path="$CUDA" regions.o twice.o "${OPENMP_LIBRARIES[@]}" \
    -lomptarget.devicertl -Wl,--save-temps -o theirs
prints "$REGIONS_PRINT 1" run_ptx theirs.nvptx64-nvidia-cuda.sm_80.s ./theirs
