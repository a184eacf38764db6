// A data logger's use of a file system, on a block device in RAM.
#include <lfs.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { BLOCK = 512, BLOCKS = 64 };
static char disk[BLOCKS][BLOCK];

static int read_block(const struct lfs_config *c, lfs_block_t block, lfs_off_t at, void *to, lfs_size_t size) {
    memcpy(to, &disk[block][at], size);
    return 0;
}

static int write_block(const struct lfs_config *c, lfs_block_t block, lfs_off_t at, const void *from, lfs_size_t size) {
    memcpy(&disk[block][at], from, size);
    return 0;
}

static int erase_block(const struct lfs_config *c, lfs_block_t block) {
    memset(disk[block], 0xFF, BLOCK);
    return 0;
}

static int flush(const struct lfs_config *c) { return 0; }

static const struct lfs_config config = {
    .read = read_block, .prog = write_block, .erase = erase_block, .sync = flush,
    .read_size = 16, .prog_size = 16, .block_size = BLOCK, .block_count = BLOCKS,
    .cache_size = 64, .lookahead_size = 16, .block_cycles = 100,
};

static void check(int result) {
    if (result < 0) exit(1);
}

int main(void) {
    lfs_t fs;
    lfs_file_t file;
    lfs_dir_t folder;
    struct lfs_info info;
    check(lfs_format(&fs, &config));
    check(lfs_mount(&fs, &config));
    check(lfs_mkdir(&fs, "logs"));
    for (int sample = 0; sample < 500; sample++) {
        check(lfs_file_open(&fs, &file, "logs/new", LFS_O_WRONLY | LFS_O_CREAT | LFS_O_APPEND));
        check(lfs_file_write(&fs, &file, &sample, sizeof sample));
        check(lfs_file_close(&fs, &file));
    }
    check(lfs_rename(&fs, "logs/new", "logs/old"));
    int sample;
    check(lfs_file_open(&fs, &file, "logs/old", LFS_O_RDONLY));
    check(lfs_file_seek(&fs, &file, 400 * sizeof sample, LFS_SEEK_SET));
    check(lfs_file_read(&fs, &file, &sample, sizeof sample));
    check(lfs_file_close(&fs, &file));
    check(lfs_dir_open(&fs, &folder, "logs"));
    while (lfs_dir_read(&fs, &folder, &info) > 0) puts(info.name);
    check(lfs_dir_close(&fs, &folder));
    check(lfs_remove(&fs, "logs/old"));
    check(lfs_unmount(&fs));
    exit(sample != 400);
}
