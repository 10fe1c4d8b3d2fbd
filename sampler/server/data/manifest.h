/* The files of Redis's log, as its manifest lists them: a base, which is a snapshot, and then the
 * increments, which hold the commands since. Redis appends to the last. */
#pragma once

#include "cartography/base/base.h"

/* Within a stack's home. */
#define LOG_FOLDER "redis/appendonlydir"
#define LOG_MANIFEST "appendonly.aof.manifest"

typedef struct {
    char name[64];
    unsigned number; /* bases and increments are counted apart, from 1 */
    bool is_base;
} log_file_t;

/* A place in the increments, which only ever moves on. */
typedef struct {
    unsigned number;
    uint64_t offset;
} log_position_t;

static inline bool log_position_is_after(log_position_t a, log_position_t b)
{
    return a.number != b.number ? a.number > b.number : a.offset > b.offset;
}

/* False for a name that no such file has. */
bool log_file_parse(const char *name, log_file_t *file);

/* These give new arrays of log_file_t, the bases first and each kind by number. */

/* Fails with ERR_NOT_FOUND where there is none, and ERR_INPUT where Redis did not write it so. */
GArray *manifest_read(const char *home, err_t *err);
/* What lies in the folder under such a name, whatever the manifest says. */
GArray *log_files_in(const char *folder);
const log_file_t *log_files_find(const GArray *files, const char *name);
void log_files_sort(GArray *files);

int manifest_write(const char *home, const GArray *files, err_t *err);
