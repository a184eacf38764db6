# shellcheck shell=bash
# OpenMP's kernels for both vendors are those of clang's own device link, with no more of the runtime than they use.
# shellcheck source=tests/cases/gpu/common.bash
source "$TESTS/cases/gpu/common.bash"
# shellcheck source=tests/cases/gpu/openmp.bash
source "$TESTS/cases/gpu/openmp.bash"
write_regions
files <<'END'
--- spy.c
// Prints what the runtime is given: the start of each image, and the entries.
#include <stdio.h>
struct entry { void *address; char *name; long size; int flags, data; };
struct image { unsigned char *start, *end; struct entry *first, *last; };
struct all { int count; struct image *images; struct entry *first, *last; };
void __tgt_register_lib(struct all *all) {
    for (struct image *image = all->images; image < all->images + all->count; image++)
        printf("image %.3s machine=%d entries=%d\n", image->start + 1, image->start[18], (int)(image->last - image->first));
    for (struct entry *entry = all->first; entry < all->last; entry++) printf("entry %s %ld %d\n", entry->name, entry->size, entry->flags);
}
void __tgt_unregister_lib(struct all *all) { puts("unregistered"); }
END
cc -shared -fPIC spy.c -o spy.so
registration() { LD_PRELOAD=./spy.so OMP_TARGET_OFFLOAD=DISABLED "$1" | sort; }
exports() { llvm-nm-22 --extern-only --defined-only --just-symbol-name "$1" | grep -E '^(__omp_offloading|__omp_rtl_device|start$)'; }
# modes IMAGE: the first bytes of each kernel's environment, which say how the runtime must launch it.
modes() {
    llvm-objdump-22 --syms "$1" | awk '/_kernel_environment$/ { print $NF, $1, $4 }' | sort | while read -r name address section; do
        read -r start offset < <(llvm-readelf-22 -SW "$1" | sed 's/^.*\]//' | awk -v name="$section" '$1 == name { print $3, $4 }')
        echo "$name" "$(od -An -tu1 -N3 -j$((0x$address - 0x$start + 0x$offset)) "$1")"
    done | tr -s ' '
}

openmp_compile --offload-arch=sm_80,gfx90a regions.c twice.c
PATH=$CUDA/bin:$PATH clang-19 -O2 -w --offload-link --cuda-path="$CUDA" regions.o twice.o "${OPENMP_LIBRARIES[@]}" \
    -lomptarget.devicertl -o theirs
"$INGOT" ar rcs libtwice.a twice.o
link_openmp regions.o libtwice.a -Wl,--cuda-path="$CUDA",--gc-sections -o app
has "^$REGIONS_PRINT [01]\$" ./app
has '^image ELF machine=224 entries=6$' registration ./app
prints "$(registration ./theirs)" registration ./app
has 'arch +gfx90a' llvm-objdump-22 --offloading app
for program in app theirs; do "$INGOT" bundle extract $program -o $program.parts; done
for image in sm_80.cubin gfx90a.hsaco; do
    ours=$(echo app.parts/*.$image)
    theirs=$(echo theirs.parts/*.$image)
    prints "$(exports "$theirs")" exports "$ours"
    prints "$(modes "$theirs")" modes "$ours"
    # Compiled to start with one thread, it now starts with all.
    has '_l13_kernel_environment 0 0 3$' modes "$ours"
    has '_l27_kernel_environment 0 . 1$' modes "$ours"
    lacks '__kmpc|twice|never_called' llvm-nm-22 "$ours"
done
has 'Function __omp_offloading.*_main_l11' "$CUDA/bin/cuobjdump" --dump-resource-usage app.parts/*.cubin
link_openmp regions.o libtwice.a -Wl,--cuda-path="$CUDA",--gc-sections,--time -o again 2>report
lacks 'rebuilt|libLLVM' cat report
cmp app again

error() { has "$1" cat errors; }
fails link_openmp regions.o twice.o -Wl,--no-cubin
error 'the code for sm_80 needs ptxas'
fails link_cxx regions.o twice.o -L/usr/lib/llvm-22/lib -lomp -lomptarget
error 'regions.o is from LLVM 19 or older'
error 'libomptarget.so is from LLVM 20 or newer'

openmp_compile --offload-arch=gfx90a -O0 -g regions.c twice.c
host_runtimes=("$RUNTIME"/lib{omp,omptarget}.so)
fails link_cxx regions.o twice.o "${host_runtimes[@]}"
error 'undefined device symbol for gfx90a: __kmpc_target_init'
error 'device-lib-path'
link_cxx regions.o twice.o "${host_runtimes[@]}" -Wl,--device-lib-path="$RUNTIME" -o app
# The runtime as clang 19 names it, in an archive of host objects.
link_cxx regions.o twice.o "${host_runtimes[@]}" "$RUNTIME/libomptarget.devicertl.a" -Wl,--lto-O0 -o app
"$INGOT" bundle extract app -o unoptimized
has '__omp_rtl_device_environment' exports unoptimized/1.gfx90a.hsaco
