/* Whole files. "-" is stdin or stdout. Errors name the file. */
#pragma once

#include "sampler/formats/file_system.h"

/* The file's bytes as they are. Fails with ERR_LIMIT past `limit`. */
GBytes *file_read(const char *path, size_t limit, err_t *err);
/* The file as UTF-8 without a BOM or NULs, inflated and decoded as the item reader does it.
 * `encoding` may be NULL. Caller frees. */
char *file_read_text(const char *path, const char *encoding, size_t limit, err_t *err);

/* Replaces the file all at once, or leaves it as it was. */
int file_write(const char *path, const void *bytes, size_t size, err_t *err);

/* The same, streamed: nothing is at `path` until output_commit succeeds. Devices and pipes are
 * written directly. */
typedef struct output output_t;

output_t *output_open(const char *path, err_t *err);
/* Borrowed. output_commit reports any write that failed. */
FILE *output_stream(const output_t *self);
int output_commit(output_t *self, err_t *err);
/* Discards what was not committed. */
void output_destroy(output_t **self_p);
