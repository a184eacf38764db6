/* libSystem, as far as the tests need it: glibc's function of the same name, unless the two systems differ. */
#define _GNU_SOURCE
#include "loader.h"

#include <assert.h>
#include <ctype.h>
#include <dlfcn.h>
#include <errno.h>
#include <math.h>
#include <pthread.h>
#include <setjmp.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

void stub_binder(void), probe_stack(void);
int __cxa_atexit(void (*)(void *), void *, void *);
int __cxa_thread_atexit_impl(void (*)(void *), void *, void *);
extern void *__dso_handle;

static uint64_t stack_guard = 0x5AFE57AC;
static struct {
  char unused[60];
  uint32_t types[256];
  char more[4096];
} runes;

__attribute__((constructor)) static void classify_characters(void) {
  int (*const classes[])(int) = {isalpha, iscntrl, isdigit, isgraph, islower, ispunct,
                                   isspace, isupper, isxdigit, isblank, isprint};
  for (int c = 0; c < 128; c++)
    for (int bit = 0; bit < 11; bit++) runes.types[c] |= classes[bit](c) ? 0x100 << bit : 0;
}

static int mask_rune(unsigned c, unsigned long mask) { return c < 256 ? runes.types[c] & mask : 0; }
static void assertion_failed(const char *function, const char *file, int line, const char *text) {
  __assert_fail(text, file, line, function);
}
static void uninitialized_thread_local(void) { die("a thread-local was used without MH_HAS_TLV_DESCRIPTORS"); }
static int at_exit(void (*function)(void *), void *argument) { return __cxa_atexit(function, argument, NULL); }
static int at_thread_exit(void (*function)(void *), void *argument) {
  return __cxa_thread_atexit_impl(function, argument, &__dso_handle);
}
static void ignore(void) {}

static void fill_with_pattern(char *bytes, const char *pattern, size_t size) {
  for (size_t i = 0; i < size; i++) bytes[i] = pattern[i % 16];
}

static void *find_in_handle(const struct image *image, const char *name) {
  char decorated[256];
  uint64_t address;
  snprintf(decorated, sizeof decorated, "_%s", name);
  return find_export(image, decorated, &address) ? (void *)address : NULL;
}

struct thread {
  void *(*function)(void *), *argument;
};

static void *start_thread(void *given) {
  struct thread *thread = given;
  for (int i = 0; i < image_count; i++) start_thread_locals(images[i]);
  return thread->function(thread->argument);
}

static int create_thread(pthread_t *id, const void *attributes, void *(*function)(void *), void *argument) {
  struct thread *thread = malloc(sizeof *thread);
  *thread = (struct thread){function, argument};
  return attributes ? EINVAL : pthread_create(id, NULL, start_thread, thread);
}

/* Fills in the header, then the address and size of each of the two sections. */
static bool find_unwind_sections(const void *address, uint64_t found[5]) {
  const struct image *image = image_at(address);
  if (!image) return false;
  memset(found, 0, 5 * sizeof *found);
  found[0] = (uint64_t)image->header;
  for (int i = 0; i < image->section_count; i++) {
    const struct section *section = image->sections[i];
    int at = !strncmp(section->name, "__eh_frame", 16) ? 1 : !strncmp(section->name, "__unwind_info", 16) ? 3 : 0;
    if (at) found[at] = section->address + image->slide, found[at + 1] = section->size;
  }
  return true;
}

#ifdef __aarch64__
/* Apple passes every variable argument on the stack, and its va_list is a pointer to them. The entry of each
 * variadic function hands the stack pointer to its v-form, which makes a list with no registers left. */
static va_list *on_stack(void *stack, va_list *list) {
  memset(list, 0, sizeof *list);
  memcpy(list, &stack, sizeof stack);
  return list;
}
#define ON_STACK(stack) *on_stack(stack, &(va_list){0})
int apple_vprintf(const char *format, void *stack) { return vprintf(format, ON_STACK(stack)); }
int apple_vfprintf(FILE *file, const char *format, void *stack) { return vfprintf(file, format, ON_STACK(stack)); }
int apple_vsnprintf(char *to, size_t size, const char *format, void *stack) {
  return vsnprintf(to, size, format, ON_STACK(stack));
}
void apple_printf(void), apple_fprintf(void), apple_snprintf(void);
#endif

bool find_system_symbol(const char *name, uint64_t *address) {
  const struct {
    const char *name;
    void *address;
  } own[] = {
    {"dyld_stub_binder", stub_binder}, {"__tlv_bootstrap", uninitialized_thread_local},
    {"__tlv_atexit", at_thread_exit},
    {"___stdinp", &stdin}, {"___stdoutp", &stdout}, {"___stderrp", &stderr}, {"___error", __errno_location},
    {"___stack_chk_guard", &stack_guard}, {"____chkstk_darwin", probe_stack}, {"___assert_rtn", assertion_failed},
    {"__DefaultRuneLocale", &runes}, {"___maskrune", mask_rune}, {"___toupper", toupper}, {"___tolower", tolower},
    {"_atexit", atexit}, {"___cxa_atexit", at_exit}, {"_pthread_create", create_thread},
    {"_setjmp", _setjmp}, {"_longjmp", _longjmp}, {"_memset_pattern16", fill_with_pattern}, {"___exp10", exp10},
    {"_dlopen", open_image}, {"_dlsym", find_in_handle},
    {"__dyld_find_unwind_sections", find_unwind_sections}, {"__dyld_register_func_for_remove_image", ignore},
#ifdef __aarch64__
    {"_printf", apple_printf}, {"_fprintf", apple_fprintf}, {"_snprintf", apple_snprintf},
    {"_vprintf", apple_vprintf}, {"_vfprintf", apple_vfprintf}, {"_vsnprintf", apple_vsnprintf},
#endif
  };
  void *found = name[0] == '_' ? dlsym(RTLD_DEFAULT, name + 1) : NULL;
  for (size_t i = 0; i < sizeof own / sizeof *own; i++)
    if (!strcmp(own[i].name, name)) found = own[i].address;
  *address = (uint64_t)found;
  return found;
}
