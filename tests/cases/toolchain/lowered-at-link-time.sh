# shellcheck shell=bash
# Matrix types and allocation tokens, which a compiler leaves to the link, work at every level.
files <<'END'
--- matrix.c
#include <stdio.h>
typedef float square __attribute__((matrix_type(2, 2)));
__attribute__((noinline)) square product(square a, square b) { return a * __builtin_matrix_transpose(b); }
int main(int count, char **words) {
  square a;
  a[0][0] = count, a[0][1] = 2, a[1][0] = 3, a[1][1] = 4;
  square b = product(a, a);
  printf("%g %g\n", b[0][0], b[1][1]);
}
--- tokens.c
#include <stdio.h>
#include <stdlib.h>
struct plain { long first; };
struct linked { struct linked *next; };
void *volatile sink;
void *untagged(void);
static void make_plain(void) { sink = malloc(sizeof(struct plain)); }
static void make_linked(void) { sink = malloc(sizeof(struct linked)); }
void (*volatile makers[])(void) = {make_plain, make_linked};
int main(void) { makers[0](), makers[1](), sink = untagged(); }
--- allocator.c
#include <stdio.h>
#include <stdlib.h>
void *__alloc_token_malloc(size_t size, size_t token) { printf("%zu ", token); return malloc(size); }
void *untagged(void) { return malloc(3); }
END
for level in -O0 -O2; do
    for form in thin full; do
        link_c $level -flto=$form -fenable-matrix matrix.c -o app
        prints '5 25' ./app

        cc $level -c allocator.c
        cc $level -fsanitize=alloc-token -falloc-token-max=1000 -fuse-ld=lld tokens.c allocator.o -o native
        has '^[0-9]+ [0-9]+ $' ./native
        cc $level -flto=$form -c allocator.c
        link_c $level -flto=$form -fsanitize=alloc-token -falloc-token-max=1000 tokens.c allocator.o -o app
        prints "$(./native)" ./app
    done
done
