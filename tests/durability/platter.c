/* A disk that keeps only what has been synced: each fsync copies its file into the folder $PLATTER. */
#include <fcntl.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

int fsync(int file) {
    char link[64], path[PATH_MAX] = {0}, copy[2 * PATH_MAX], block[4096];
    snprintf(link, sizeof link, "/proc/self/fd/%d", file);
    if (readlink(link, path, sizeof path - 1) < 0 || !strstr(path, "library.sqlite")) return 0;
    snprintf(copy, sizeof copy, "%s%s", getenv("PLATTER"), strrchr(path, '/'));
    int out = open(copy, O_WRONLY | O_CREAT | O_TRUNC, 0600);
    ssize_t size;
    for (off_t at = 0; (size = pread(file, block, sizeof block, at)) > 0; at += size)
        if (write(out, block, size) != size) return -1;
    return close(out);
}

int fdatasync(int file) { return fsync(file); }
