/* Runs Mach-O programs on Linux, for tests: it does dyld's work, and lends glibc in place of libSystem.
 * It is written from the format alone and shares nothing with the linker. */
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

enum { MAX_ITEMS = 64, THREAD_BLOCK_SIZE = 1 << 16 };

struct segment {
  uint32_t command, command_size;
  char name[16];
  uint64_t address, size, offset, file_size;
  uint32_t max_protection, protection, section_count, flags;
};

struct section {
  char name[16], segment[16];
  uint64_t address, size;
  uint32_t offset, align, relocations, relocation_count, flags, reserved[3];
};

struct table {
  const uint8_t *start, *end;
};

struct image {
  char *path;
  const char *install_name;
  /* libSystem, and a weak dylib that is missing, have no header. */
  uint8_t *header;
  bool is_system, is_initialized;
  uint32_t flags;
  uint64_t size, slide, entry;
  struct image *loaded_by;
  const struct segment *segments[MAX_ITEMS];
  const struct section *sections[MAX_ITEMS];
  const char *run_paths[MAX_ITEMS];
  struct image *dylibs[MAX_ITEMS];
  bool is_reexported[MAX_ITEMS];
  int segment_count, section_count, run_path_count, dylib_count;
  struct table chains, exports, rebases, bindings, weak_bindings, lazy_bindings;
  /* Its thread-local template, and where that goes in each thread's block. */
  const uint8_t *template;
  size_t template_size, template_at;
};

/* In the order of loading; the program is the first. */
extern struct image *images[MAX_ITEMS];
extern int image_count;

_Noreturn void die(const char *format, ...);
struct image *open_image(const char *path);
struct image *image_at(const void *address);
void start_thread_locals(const struct image *image);

void fix_up(struct image *image);
bool find_export(const struct image *image, const char *name, uint64_t *address);
bool find_system_symbol(const char *name, uint64_t *address);
