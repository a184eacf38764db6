# shellcheck shell=bash
# With emulated TLS, bitcode and machine code share variables in both directions, and each thread has its own.
files <<'END'
--- main.c
#include <pthread.h>
#include <stdio.h>
__thread int in_bitcode = 1;
extern __thread int in_native;
int sum(void);
static void *other(void *unused) { return (void *)(long)sum(); }
int main(void) {
  in_bitcode += 10, in_native += 100;
  pthread_t thread;
  void *fresh;
  pthread_create(&thread, 0, other, 0);
  pthread_join(thread, &fresh);
  printf("%d %ld\n", sum(), (long)fresh);
}
--- native.c
extern __thread int in_bitcode;
__thread int in_native = 2;
int sum(void) { return in_bitcode + in_native; }
END
cc -O2 -femulated-tls -c native.c
link_c -O2 -flto -femulated-tls main.c native.o -o app
prints '113 3' ./app
lacks ' TLS ' llvm-readelf-22 -l app
