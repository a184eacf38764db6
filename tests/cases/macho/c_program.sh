# shellcheck shell=bash
# A program of several files with constructors, thread-locals and a dylib prints what its Linux build does, whether
# Ingot or ld64.lld links it, and both linkers' outputs import, export and unwind the same.
# shellcheck source=tests/macho/helpers.sh
source "$TESTS/macho/helpers.sh"
files <<'END'
--- main.c
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
extern _Thread_local int shared_counter;
extern int table[], tentative[100];
extern const char *const names[];
int from_dylib(int), classify(int), bump(void);
double scale(double);
static _Thread_local _Alignas(64) char scratch[100];
_Thread_local long own_counter = 7;
int tentative[100];
int *near = &table[2], *far = &table[900], *before = table - 1;
int (*volatile callback)(int) = from_dylib;
__attribute__((constructor)) static void first(void) { puts("first"); }
__attribute__((destructor)) static void last(void) { puts("last"); }
static int compare(const void *a, const void *b) { return *(const int *)a - *(const int *)b; }
static void *work(void *unused) {
  shared_counter += 10, own_counter++, scratch[99]++;
  int bumped = bump();
  printf("thread %d %ld %d %d\n", bumped, own_counter, scratch[99], (int)((size_t)scratch % 64));
  return unused;
}
int main(int count, char **arguments) {
  int values[] = {3, 1, 2};
  qsort(values, 3, sizeof *values, compare);
  printf("%d%d%d %s %d %d %d\n", values[0], values[1], values[2], names[count], *near, *far, before[1]);
  pthread_t thread;
  work(NULL), pthread_create(&thread, NULL, work, NULL), pthread_join(thread, NULL), work(NULL);
  for (int i = 0; i < 7; i++) tentative[99] += classify(i * count);
  printf("%d %d %d %.2f\n", callback(4), callback == from_dylib, tentative[99], scale(count));
}
--- util.c
#include <stdio.h>
int tentative[100];
static short flag;
const char *const names[] = {"zero", "one", "first"};
__attribute__((constructor)) static void second(void) { flag = 300, puts("second"); }
double scale(double x) { return x * 2.75 + flag; }
int classify(int x) {
  switch (x) {
  case 0: return puts("a") > 0;
  case 1: return putchar('b');
  case 2: return printf("c%d", x);
  case 3: return flag++;
  case 4: return tentative[99] * 2;
  case 5: return puts("first") > 0;
  }
  return -1;
}
--- lib.c
#include <stdio.h>
_Thread_local int shared_counter = 100;
int table[1000] = {[0] = 11, [2] = 22, [900] = 33};
__attribute__((constructor)) static void start(void) { puts("dylib"); }
int from_dylib(int x) { return x + table[0]; }
int bump(void) { return ++shared_counter; }
END
cc -O2 -fPIC -shared lib.c -o liblinux.so
cc -O2 -fcommon main.c util.c ./liblinux.so -o linux
expected=$(./linux)

# build LINKER FOLDER
build() {
    mkdir -p "$2"
    $1 -dynamiclib lib.o -install_name @rpath/libparts.dylib -current_version 1.2.3 -o "$2/libparts.dylib"
    $1 main.o util.o -L"$2" -lparts -Wl,-rpath,@executable_path -o "$2/app"
    prints "$expected" mac_run "$2/app"
}
for each in "${TARGETS[@]}"; do
    target "$each"
    mac_cc -O2 -fcommon -c main.c util.c lib.c
    build mac_link ours
    build mac_lld theirs
    agrees ours/app theirs/app
    agrees ours/libparts.dylib theirs/libparts.dylib

    mac_cc -O2 -fcommon -flto=thin -c main.c lib.c
    mac_cc -O2 -fcommon -flto=full -c util.c
    build mac_link ours
    sound ours/app ours/libparts.dylib
    lacks _scale llvm-nm-22 ours/app
done
