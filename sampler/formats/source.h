/* The bytes of a file, a pipe or an upload, inflated if gzipped, that can be read more than once.
 */
#pragma once

#include "cartography/base/base.h"

#include <stdio.h>
#include <zlib.h>

typedef struct {
    char *name;  /* for messages */
    int fd;      /* seekable; of the bytes as they are stored */
    int pipe;    /* where more of those come from, or -1 */
    size_t size; /* of those in `fd` */
    gzFile stream;
    size_t delivered;
} source_t;

/* Reads `content` where that is given, else `path`, in which "-" is stdin. */
source_t *source_open(const char *path, GBytes *content, err_t *err);
/* Takes a file that was just written, and closes it. */
source_t *source_adopt(const char *name, FILE *file, err_t *err);
void source_destroy(source_t **self_p);

void source_rewind(source_t *self);
/* The number of bytes read, which is less than `size` only at the end, or -1. */
ssize_t source_read(source_t *self, void *buffer, size_t size, err_t *err);
/* How many of the stored bytes have been read. */
size_t source_position(const source_t *self);
/* Makes `fd` hold all the inflated bytes, for readers that seek. */
int source_inflate(source_t **self_p, err_t *err);
/* Fails where this source may not unpack to so many bytes. */
int source_check_inflation(const source_t *self, uint64_t inflated, err_t *err);
