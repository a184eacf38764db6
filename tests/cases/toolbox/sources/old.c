#include <stdio.h>
#include <string.h>

struct item {
    struct item *next;
    char name[40];
};

__attribute__((noinline)) static int total(const int *values, int count) {
    int sum = 0;
    for (int i = 0; i < count; i++) sum += values[i];
    return sum;
}

int main(int argc, char **argv) {
    int values[10];
    struct item item;
    memset(&item, 0, sizeof item);
    item.name[0] = 'a' + argc;
    for (int i = 0; i < 10; i++) values[i] = i + argc;
    printf("%d %s\n", total(values, 9 + argc), item.name);
}
