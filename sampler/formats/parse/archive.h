/* A zip file: an xlsx workbook, or doccano's export. */
#pragma once

#include "sampler/formats/source.h"

#include <zip.h>

typedef struct {
    zip_t *zip;
    const source_t *source;
    uint64_t unpacked;
} archive_t;

/* Borrows the source, which must not be gzipped. */
archive_t *archive_open(const source_t *source, err_t *err);
void archive_destroy(archive_t **self_p);

bool archive_has(const archive_t *self, const char *member);
/* The name of the next file from `*index` on, without folders and macOS's hidden files; or NULL. */
const char *archive_next_file(const archive_t *self, int64_t *index);
/* A temporary copy of one member. Together they must keep to the limit on inflation. */
source_t *archive_extract(archive_t *self, const char *member, err_t *err);
