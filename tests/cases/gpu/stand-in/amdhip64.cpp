// Stands in for HIP's runtime. It prints each registration and launch, and writes the bundle to ./registered.
#include <algorithm>
#include <cstdint>
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <map>
#include <string>

struct dim3 { unsigned x, y, z; };
struct Wrapper { uint32_t magic, version; const char *bundle; };

static auto &names = *new std::map<const void *, std::string>;
static void *handle;

static void add(void **given, const void *address, const char *name) {
    if (given != &handle || !handle) abort();
    names[address] = name;
}

static uint64_t word(const char *bytes) {
    uint64_t value;
    return memcpy(&value, bytes, 8), value;
}

extern "C" {
void **__hipRegisterFatBinary(Wrapper *wrapper) {
    if (handle || wrapper->magic != 0x48495046 || wrapper->version != 1) abort();
    uint64_t size = 0;
    const char *item = wrapper->bundle + 32;
    for (uint64_t left = word(item - 8); left--; item += 24 + word(item + 16)) size = std::max(size, word(item) + word(item + 8));
    FILE *file = fopen("registered", "w");
    fwrite(wrapper->bundle, 1, size, file);
    fclose(file);
    puts("bundle");
    handle = wrapper;
    return &handle;
}
void __hipUnregisterFatBinary(void **given) {
    if (given != &handle || !handle) abort();
    handle = nullptr;
    puts("unregistered");
}
void __hipRegisterFunction(void **given, void *address, char *, char *name) {
    add(given, address, name);
    printf("kernel %s\n", name);
}
void __hipRegisterVar(void **given, void *address, char *, char *name, int is_extern, size_t size, int is_constant) {
    add(given, address, name);
    printf("variable %s extern=%d size=%zu constant=%d\n", name, is_extern, size, is_constant);
}
void __hipRegisterManagedVar(void **given, void **pointer, int *initial, char *name, size_t size, unsigned align) {
    add(given, pointer, name);
    *pointer = initial;
    printf("managed %s size=%zu align=%u value=%d\n", name, size, align, *initial);
}
void __hipRegisterTexture(void **given, void *address, char *, char *name, int dimensions, int is_normalized, int is_extern) {
    add(given, address, name);
    printf("texture %s dimensions=%d normalized=%d extern=%d\n", name, dimensions, is_normalized, is_extern);
}
void __hipRegisterSurface(void **given, void *address, char *, char *name, int dimensions, int is_extern) {
    add(given, address, name);
    printf("surface %s dimensions=%d extern=%d\n", name, dimensions, is_extern);
}
int __hipPushCallConfiguration(dim3, dim3, size_t, void *) { return 0; }
int __hipPopCallConfiguration(dim3 *, dim3 *, size_t *, void **) { return 0; }
int hipLaunchKernel(const void *kernel) { return printf("launch %s\n", names.at(kernel).c_str()), 0; }
int hipGetSymbolSize(size_t *, const void *variable) { return printf("look up %s\n", names.at(variable).c_str()), 0; }
}
