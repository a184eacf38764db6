# shellcheck shell=bash
# A function that is too large to copy is still inlined into its only caller.
# shellcheck source=tests/cases/gpu/common.bash
source "$TESTS/cases/gpu/common.bash"
for name in once twice; do
    echo "__device__ void $name(volatile int *p) {"
    for step in $(seq 400); do echo "p[$step] = p[0] * ${#name};"; done
    echo '}'
done >large.cu
echo '__device__ void once(volatile int *), twice(volatile int *);
__global__ void first(int *p) { once(p), twice(p); }
__global__ void second(int *p) { twice(p + 1); }
int main() {}' >main.cu
device_compile main.cu large.cu
link_real main.o large.o -Wl,--no-cubin -o app
has 'func _Z5twice' ptx app
lacks _Z4once ptx app
