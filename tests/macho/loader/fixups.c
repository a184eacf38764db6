/* Looks symbols up in export tries, and applies fixups of both styles. */
#include "loader.h"

#include <string.h>

enum { SELF = 0, PROGRAM = -1, FLAT = -2, WEAK = -3 };
enum { WEAK_DEFINES = 0x8000, BINDS_TO_WEAK = 0x10000 };
enum { ABSOLUTE_EXPORT = 2, WEAK_EXPORT = 4 };

static uint64_t leb(const uint8_t **at, bool is_signed) {
  uint64_t value = 0, shift = 0, byte;
  do byte = *(*at)++, value |= (byte & 0x7F) << shift, shift += 7;
  while (byte & 0x80);
  return is_signed && byte & 0x40 && shift < 64 ? value | ~0ull << shift : value;
}
#define ULEB(at) leb(&at, false)

/* Returns the export's flags, or -1. */
static int find_in_trie(const struct image *image, const char *name, uint64_t *address) {
  for (const uint8_t *node = image->exports.start; node < image->exports.end;) {
    uint64_t size = ULEB(node);
    if (!*name && size) {
      int flags = ULEB(node);
      *address = ULEB(node) + ((flags & 3) == ABSOLUTE_EXPORT ? 0 : (uint64_t)image->header);
      return flags;
    }
    const uint8_t *edge = node + size + 1;
    int left = edge[-1];
    for (node = image->exports.end; left--;) {
      const char *label = (const char *)edge;
      edge += strlen(label) + 1;
      uint64_t child = ULEB(edge);
      if (!strncmp(label, name, strlen(label))) {
        name += strlen(label), node = image->exports.start + child;
        break;
      }
    }
  }
  return -1;
}

bool find_export(const struct image *image, const char *name, uint64_t *address) {
  if (image->is_system) return find_system_symbol(name, address);
  if (find_in_trie(image, name, address) >= 0) return true;
  for (int i = 0; i < image->dylib_count; i++)
    if (image->is_reexported[i] && find_export(image->dylibs[i], name, address)) return true;
  return false;
}

/* Of the images that say they take part, the first with a strong definition wins, or else the first with any. */
static bool find_coalesced(const char *name, uint64_t *address) {
  bool found = false;
  for (int i = 0; i < image_count; i++) {
    uint64_t candidate;
    int flags = images[i]->flags & (WEAK_DEFINES | BINDS_TO_WEAK) ? find_in_trie(images[i], name, &candidate) : -1;
    if (flags >= 0 && (!found || !(flags & WEAK_EXPORT))) *address = candidate, found = true;
    if (flags >= 0 && !(flags & WEAK_EXPORT)) break;
  }
  return found;
}

static uint64_t resolve(const struct image *image, int ordinal, const char *name, bool may_be_missing) {
  uint64_t address = 0;
  bool found = false;
  if (ordinal > image->dylib_count) die("%s: %s has a bad ordinal", image->path, name);
  if (ordinal > 0) found = find_export(image->dylibs[ordinal - 1], name, &address);
  if (ordinal == SELF || ordinal == PROGRAM) found = find_export(ordinal == SELF ? image : images[0], name, &address);
  if (ordinal == WEAK) found = find_coalesced(name, &address);
  for (int i = 0; ordinal == FLAT && !found && i <= image_count; i++)
    found = i < image_count ? find_export(images[i], name, &address) : find_system_symbol(name, &address);
  if (!found && !may_be_missing) die("%s: symbol not found: %s", image->path, name);
  return address;
}

static void store(const struct image *image, int number, uint64_t offset, uint64_t value) {
  const struct segment *segment = image->segments[number];
  if (number >= image->segment_count || offset + 8 > segment->size || !(segment->protection & 2))
    die("%s: a fixup lies outside the writable segments", image->path);
  memcpy((void *)(segment->address + image->slide + offset), &value, 8);
}

static uint64_t fetch(const struct image *image, int number, uint64_t offset) {
  uint64_t value;
  memcpy(&value, (void *)(image->segments[number]->address + image->slide + offset), 8);
  return value;
}

static uint64_t chained_import(const struct image *image, uint32_t number) {
  const uint32_t *header = (const uint32_t *)image->chains.start;
  const char *names = (const char *)header + header[3];
  const uint32_t *import = (const uint32_t *)(image->chains.start + header[2]) + (number << (header[5] - 1));
  if (number >= header[4]) die("%s: a chained fixup has a bad import", image->path);
  uint64_t addend = header[5] == 3 ? (uint64_t)import[3] << 32 | import[2] : 0;
  if (header[5] == 2) addend = (int32_t)import[1];
  if (header[5] == 3) return resolve(image, (int16_t)import[0], names + import[1], import[0] >> 16 & 1) + addend;
  return resolve(image, (int8_t)import[0], names + (import[0] >> 9), import[0] >> 8 & 1) + addend;
}

static void follow_chains(const struct image *image) {
  const uint8_t *starts = image->chains.start + ((const uint32_t *)image->chains.start)[1];
  const uint32_t *offsets = (const uint32_t *)starts + 1;
  if (offsets[-1] != (uint32_t)image->segment_count) die("%s: the chains are for other segments", image->path);
  for (int segment = 0; segment < image->segment_count; segment++) {
    if (!offsets[segment]) continue;
    const uint16_t *fields = (const uint16_t *)(starts + offsets[segment]);
    uint64_t page_size = fields[2], base = fields[3] == 6 ? (uint64_t)image->header : image->slide;
    if (((const uint64_t *)fields)[1] + (uint64_t)image->header != image->segments[segment]->address + image->slide)
      die("%s: the chains misplace a segment", image->path);
    for (int page = 0; page < fields[10]; page++) {
      for (uint64_t at = fields[11 + page], next = at != 0xFFFF; next; at += 4 * next) {
        if (at + 8 > page_size) die("%s: a chain leaves its page", image->path);
        uint64_t raw = fetch(image, segment, page * page_size + at);
        uint64_t value = raw >> 63 ? chained_import(image, raw & 0xFFFFFF) + (raw >> 24 & 0xFF)
                                   : (base + (raw & 0xFFFFFFFFF)) | (raw >> 36 & 0xFF) << 56;
        store(image, segment, page * page_size + at, value);
        next = raw >> 51 & 0xFFF;
      }
    }
  }
}

static void run_rebases(const struct image *image) {
  uint64_t segment = 0, offset = 0;
  for (const uint8_t *at = image->rebases.start; at < image->rebases.end && *at;) {
    uint64_t opcode = *at >> 4, small = *at++ & 15, count = 0, skip = 0;
    if (opcode == 2) segment = small, offset = ULEB(at);
    if (opcode == 3) offset += ULEB(at);
    if (opcode == 4) offset += 8 * small;
    if (opcode >= 5) count = opcode == 5 ? small : opcode == 7 ? 1 : ULEB(at);
    if (opcode >= 7) skip = ULEB(at);
    for (; count--; offset += 8 + skip) store(image, segment, offset, fetch(image, segment, offset) + image->slide);
  }
}

/* Returns the last address that it bound. */
static uint64_t run_bindings(const struct image *image, struct table program, int ordinal) {
  uint64_t segment = 0, offset = 0, addend = 0, flags = 0, value = 0;
  const char *name = NULL;
  for (const uint8_t *at = program.start; at < program.end && *at;) {
    uint64_t opcode = *at >> 4, small = *at++ & 15, count = 0, skip = 0;
    if (opcode == 1 || opcode == 2) ordinal = opcode == 1 ? small : ULEB(at);
    if (opcode == 3) ordinal = small ? (int)small - 16 : 0;
    if (opcode == 4) name = (const char *)at, flags = small, at += strlen(name) + 1;
    if (opcode == 6) addend = leb(&at, true);
    if (opcode == 7) segment = small, offset = ULEB(at);
    if (opcode == 8) offset += ULEB(at);
    if (opcode >= 9) count = opcode == 12 ? ULEB(at) : 1;
    if (opcode >= 10) skip = opcode == 11 ? 8 * small : ULEB(at);
    for (; count--; offset += 8 + skip)
      store(image, segment, offset, value = resolve(image, ordinal, name, flags & 1) + addend);
  }
  return value;
}

/* Called by dyld_stub_binder, with what the stub helper pushed. */
uint64_t bind_lazily(const void *cache, uint32_t offset) {
  const struct image *image = image_at(cache);
  if (!image) die("a stub helper passed a bad address");
  return run_bindings(image, (struct table){image->lazy_bindings.start + offset, image->lazy_bindings.end}, 0);
}

void fix_up(struct image *image) {
  if (image->chains.start) follow_chains(image);
  run_rebases(image);
  run_bindings(image, image->bindings, 0);
  run_bindings(image, image->weak_bindings, WEAK);
}
