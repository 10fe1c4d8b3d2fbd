/* The room on a folder's disk. */
#pragma once

#include "cartography/base/base.h"

#include <sys/statvfs.h>

/* Bytes that this process may still write there. Endless where the file system does not say. */
static inline uint64_t disk_room(const char *folder)
{
    struct statvfs disk;
    if (statvfs(folder, &disk) < 0 || disk.f_blocks == 0)
        return G_MAXINT64;
    return (uint64_t)disk.f_bavail * disk.f_frsize;
}
