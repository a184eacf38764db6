// Stands in for libcudart: logs each registration to standard error, and interprets the first PTX of each fatbin.
#include "ptx.h"

struct Dimensions { unsigned x, y, z; };
struct Wrapper { uint32_t magic, version; const char *fatbin; };

static std::map<const void *, std::pair<Program *, const Kernel *>> &kernels = *new std::remove_reference_t<decltype(kernels)>;
static std::map<const void *, Word> &variables = *new std::remove_reference_t<decltype(variables)>;
static Dimensions configuration[2];

template <class T> static T field(const char *at) {
    T value;
    memcpy(&value, at, sizeof value);
    return value;
}

extern "C" {
Program *__cudaRegisterFatBinary(const Wrapper *wrapper) {
    const char *fatbin = wrapper->fatbin, *end = fatbin + 16 + field<Word>(fatbin + 8);
    if (wrapper->magic != 0x466243B1 || field<uint32_t>(fatbin) != 0xBA55ED50) fail("no fatbin");
    fputs("fatbin\n", stderr);
    for (const char *entry = fatbin + 16; entry < end; entry += field<uint32_t>(entry + 4) + field<Word>(entry + 8))
        if (field<uint16_t>(entry) == 1 && !field<uint32_t>(entry + 16)) return new Program(entry + field<uint32_t>(entry + 4));
    return nullptr;
}
void __cudaRegisterFatBinaryEnd(Program *) {}
void __cudaUnregisterFatBinary(Program *) { fputs("unregistered\n", stderr); }

void __cudaRegisterFunction(Program *program, const void *stub, const char *name) {
    fprintf(stderr, "kernel %s\n", name);
    if (program && !program->kernels.contains(name)) fail(std::string("the PTX lacks ") + name);
    if (program && !kernels.insert({stub, {program, &program->kernels[name]}}).second) fail("registered twice");
}

void __cudaRegisterVar(Program *program, const void *host, const char *name, const char *, int, size_t size, int constant) {
    fprintf(stderr, "%s %s %zu\n", constant ? "constant" : "variable", name, size);
    if (program) variables[host] = program->addresses.at(name);
}

int __cudaPushCallConfiguration(Dimensions grid, Dimensions block) { return configuration[0] = grid, configuration[1] = block, 0; }
int __cudaPopCallConfiguration(Dimensions *grid, Dimensions *block) { return *grid = configuration[0], *block = configuration[1], 0; }

int cudaLaunchKernel(const void *stub, Dimensions grid, Dimensions block, void **arguments) {
    auto [program, kernel] = kernels.at(stub);
    Values common = program->addresses;
    for (const std::string &parameter : kernel->parameters) common[parameter] = Word(*arguments++);
    common["%ntid.x"] = block.x;
    for (common["%ctaid.x"] = 0; common["%ctaid.x"] < grid.x; common["%ctaid.x"]++) {
        std::vector<Thread> threads;
        for (common["%tid.x"] = 0; common["%tid.x"] < block.x; common["%tid.x"]++) threads.push_back({*kernel, common});
        for (bool more = true; more;)
            for (Thread &thread : threads) more = thread.run();
    }
    return 0;
}

int cudaMalloc(void **pointer, size_t size) { return *pointer = malloc(size), 0; }
int cudaMemcpy(void *to, const void *from, size_t size) { return memcpy(to, from, size), 0; }
int cudaMemcpyToSymbol(const void *symbol, const void *from, size_t size) { return cudaMemcpy((void *)variables.at(symbol), from, size); }
int cudaMemcpyFromSymbol(void *to, const void *symbol, size_t size) { return cudaMemcpy(to, (void *)variables.at(symbol), size); }
}
