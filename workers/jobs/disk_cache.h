/* Shards' features in a folder, so that a restarted worker is warm. Workers may share one.
 * It is only a cache: a file that is missing, damaged or cannot be written costs time alone. */
#pragma once

#include "cartography/features/features.h"

typedef struct disk_cache disk_cache_t;

/* With a size of 0 it holds nothing. */
disk_cache_t *disk_cache_new(const char *folder, size_t size);
void disk_cache_destroy(disk_cache_t **self_p);

/* Any thread may call these two. A name starts with its project's and a slash. */
features_t *disk_cache_read(const disk_cache_t *self, const char *name);
void disk_cache_write(disk_cache_t *self, const char *name, const features_t *features);

/* Removes the files that were used longest ago, once enough has been written to matter. */
void disk_cache_prune(disk_cache_t *self);

const char *disk_cache_folder(const disk_cache_t *self);
/* Removes a project's files from a cache's folder, which need not exist. */
int disk_cache_forget(const char *folder, const char *project, err_t *err);
