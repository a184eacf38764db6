/* Maps images and their dylibs at addresses other than their own, and starts them. */
#define _GNU_SOURCE
#include "loader.h"

#include <fcntl.h>
#include <libgen.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

#ifdef __aarch64__
enum { CPU = 0x0100000C, PAGE = 0x4000 };
#else
enum { CPU = 0x01000007, PAGE = 0x1000 };
#endif
enum { READ_ONLY_AFTER_FIXUPS = 0x10, HAS_THREAD_LOCALS = 0x800000 };
enum { INITIALIZERS = 9, THREAD_DATA = 0x11, THREAD_ZEROS, THREAD_DESCRIPTORS, INITIALIZER_OFFSETS = 0x16 };

struct image *images[MAX_ITEMS];
int image_count;
__thread _Alignas(256) uint8_t thread_block[THREAD_BLOCK_SIZE];
static int argument_count;
static char **arguments;

void thread_local_address(void);

void die(const char *format, ...) {
  va_list values;
  va_start(values, format);
  fputs("loader: ", stderr);
  vfprintf(stderr, format, values);
  fputc('\n', stderr);
  exit(99);
}

struct image *image_at(const void *address) {
  for (int i = 0; i < image_count; i++)
    if ((uint64_t)((const uint8_t *)address - images[i]->header) < images[i]->size) return images[i];
  return NULL;
}

static char *expand(const char *path, const struct image *user) {
  const struct image *anchor = !strncmp(path, "@loader_path", 12) ? user : NULL;
  if (!strncmp(path, "@executable_path", 16)) anchor = images[0];
  char *expanded = strdup(path);
  if (anchor && asprintf(&expanded, "%s%s", dirname(strdup(anchor->path)), path + strcspn(path, "/")) < 0) abort();
  return expanded;
}

static struct image *load(const char *path, struct image *user);

static struct image *load_dylib(const char *name, struct image *user, bool is_weak) {
  static struct image system = {.is_system = true}, missing;
  if (!strcmp(name, "/usr/lib/libSystem.B.dylib")) return &system;
  for (int i = 0; i < image_count; i++)
    if (images[i]->install_name && !strcmp(images[i]->install_name, name)) return images[i];
  char *path = expand(name, user);
  for (struct image *owner = user; owner && !strncmp(name, "@rpath/", 7); owner = owner->loaded_by)
    for (int i = 0; i < owner->run_path_count && access(path, R_OK); i++)
      if (asprintf(&path, "%s%s", expand(owner->run_paths[i], owner), name + 6) < 0) abort();
  return is_weak && access(path, R_OK) ? &missing : load(path, user);
}

static void map_segments(struct image *image, const uint8_t *file) {
  const struct segment *text = image->segments[!image->segments[0]->file_size];
  const struct segment *last = image->segments[image->segment_count - 1];
  image->size = last->address + last->size - text->address;
  uint8_t *room = mmap(NULL, image->size + 2 * PAGE, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  image->header = room + PAGE - (uint64_t)room % PAGE;
  image->slide = (uint64_t)image->header - text->address;
  for (int i = 0; i < image->segment_count; i++) {
    const struct segment *segment = image->segments[i];
    if ((segment->address | segment->offset) % PAGE) die("%s: %.16s is not aligned", image->path, segment->name);
    if (segment->file_size)
      memcpy((void *)(segment->address + image->slide), file + segment->offset, segment->file_size);
  }
}

static struct image *load(const char *path, struct image *user) {
  struct stat status;
  int descriptor = open(path, O_RDONLY);
  if (descriptor < 0 || fstat(descriptor, &status)) die("cannot open %s", path);
  const uint8_t *file = mmap(NULL, status.st_size, PROT_READ, MAP_PRIVATE, descriptor, 0);
  const uint32_t *header = (const uint32_t *)file, *command = header + 8, *dylibs[MAX_ITEMS];
  if (header[0] != 0xFEEDFACF || header[1] != CPU) die("%s is not for this processor", path);
  struct image *image = images[image_count++] = calloc(1, sizeof *image);
  *image = (struct image){.path = strdup(path), .loaded_by = user, .flags = header[6]};
  for (uint32_t left = header[4]; left--; command += command[1] / 4) {
#define TABLE(at) (struct table){file + command[at], file + command[at] + command[at + 1]}
    switch (command[0] & 0xFF) {
    case 0x19: {
      const struct segment *segment = image->segments[image->segment_count++] = (const void *)command;
      for (uint32_t i = 0; i < segment->section_count; i++)
        image->sections[image->section_count++] = (const struct section *)(segment + 1) + i;
      break;
    }
    case 0x22:
      image->rebases = TABLE(2), image->bindings = TABLE(4), image->weak_bindings = TABLE(6);
      image->lazy_bindings = TABLE(8), image->exports = TABLE(10);
      break;
    case 0x33: image->exports = TABLE(2); break;
    case 0x34: image->chains = TABLE(2); break;
    case 0x28: image->entry = command[2]; break;
    case 0x0D: image->install_name = (const char *)command + command[2]; break;
    case 0x1C: image->run_paths[image->run_path_count++] = (const char *)command + command[2]; break;
    case 0x0C: case 0x18: case 0x1F: case 0x23: dylibs[image->dylib_count++] = command; break;
    }
  }
  map_segments(image, file);
  for (int i = 0; i < image->dylib_count; i++) {
    image->is_reexported[i] = (dylibs[i][0] & 0xFF) == 0x1F;
    image->dylibs[i] = load_dylib((const char *)dylibs[i] + dylibs[i][2], image, (dylibs[i][0] & 0xFF) == 0x18);
  }
  return image;
}

void start_thread_locals(const struct image *image) {
  if (image->template) memcpy(thread_block + image->template_at, image->template, image->template_size);
}

/* A descriptor is three words: a function, a key and an offset. The key here is a place in the thread's block. */
static void prepare_thread_locals(struct image *image) {
  static size_t used;
  image->template_at = used;
  for (int i = 0; i < image->section_count && image->flags & HAS_THREAD_LOCALS; i++) {
    const struct section *section = image->sections[i];
    uint64_t *words = (uint64_t *)(section->address + image->slide), type = section->flags & 0xFF;
    if (type == THREAD_DATA || type == THREAD_ZEROS) {
      if (!image->template) image->template = (uint8_t *)words;
      image->template_size = (uint8_t *)words + section->size - image->template;
    }
    for (uint64_t at = 0; type == THREAD_DESCRIPTORS && at < section->size / 8; at += 3)
      words[at] = (uint64_t)thread_local_address, words[at + 1] = used;
  }
  used = (used + image->template_size + 255) & ~255;
  if (used > THREAD_BLOCK_SIZE) die("too much thread-local data");
  start_thread_locals(image);
}

static void protect(const struct image *image) {
  for (int i = 0; i < image->segment_count; i++) {
    const struct segment *segment = image->segments[i];
    char *start = (char *)(segment->address + image->slide);
    if (segment->protection & PROT_EXEC) __builtin___clear_cache(start, start + segment->size);
    if (segment->protection)
      mprotect(start, segment->size, segment->flags & READ_ONLY_AFTER_FIXUPS ? PROT_READ : segment->protection);
  }
}

static void initialize(struct image *image) {
  if (!image->header || image->is_initialized) return;
  image->is_initialized = true;
  for (int i = 0; i < image->dylib_count; i++) initialize(image->dylibs[i]);
  for (int i = 0; i < image->section_count; i++) {
    const struct section *section = image->sections[i];
    uint32_t type = section->flags & 0xFF, step = type == INITIALIZERS ? 8 : type == INITIALIZER_OFFSETS ? 4 : 0;
    for (uint64_t at = 0; step && at < section->size; at += step) {
      const void *item = (void *)(section->address + image->slide + at);
      uint64_t function = step == 8 ? *(const uint64_t *)item : (uint64_t)image->header + *(const uint32_t *)item;
      ((void (*)(int, char **))function)(argument_count, arguments);
    }
  }
}

struct image *open_image(const char *path) {
  int first = image_count;
  struct image *image = load(path, images[0]);
  for (int i = first; i < image_count; i++) {
    fix_up(images[i]);
    prepare_thread_locals(images[i]);
    protect(images[i]);
  }
  initialize(image);
  return image;
}

int main(int count, char **values) {
  if (count < 2) die("usage: loader PROGRAM ARGUMENT...");
  argument_count = count - 1, arguments = values + 1;
  struct image *program = open_image(values[1]);
  if (!program->entry) die("%s is not a program", values[1]);
  exit(((int (*)(int, char **))(program->header + program->entry))(argument_count, arguments));
}
