# shellcheck shell=bash
# No change to a HIP object of either driver, or to an offload bundle, makes Ingot crash.
# shellcheck source=tests/cases/gpu/hip.bash
source "$TESTS/cases/gpu/hip.bash"
echo '__device__ int value, *place = &value; __global__ void get(int *p) { *p = *place; }' >get.hip
for driver in --offload-new-driver --no-offload-new-driver; do
    hip_compile $driver get.hip
    survives_damage get.o damaged.o -shared damaged.o -o out
done
"$INGOT" bundle create get.o -o whole.bundle
survives_damage whole.bundle damaged bundle extract damaged -o parts
