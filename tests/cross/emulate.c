// Preloaded into a case's shell, this has an emulator run each program that the kernel does not know.
#define _GNU_SOURCE
#include <errno.h>
#include <stdlib.h>
#include <sys/syscall.h>
#include <unistd.h>

int execve(const char *path, char *const arguments[], char *const environment[]) {
    syscall(SYS_execve, path, arguments, environment);
    char *emulator = getenv("EMULATOR");
    if (errno != ENOEXEC || !emulator) return -1;
    size_t count = 0;
    while (arguments[count]) count++;
    char *words[count + 4];
    words[0] = emulator;
    words[1] = "-U";
    words[2] = "LD_PRELOAD";
    words[3] = (char *)path;
    for (size_t index = 1; index <= count; index++) words[index + 3] = arguments[index];
    return syscall(SYS_execve, emulator, words, environment);
}
