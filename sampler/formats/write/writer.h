/* Streams items to a file in any export format. */
#pragma once

#include "cartography/base/param.h"
#include "sampler/formats/items.h"
#include "sampler/formats/write_options.h"

#include <stdio.h>

#define WRITER_FORMATS \
    "jsonl|json|csv|tsv|xlsx|ris|lines|fasttext|libsvm|label-studio|doccano|prodigy|argilla"

/* --format, with no default. */
extern const param_t write_params[];

typedef struct writer writer_t;

/* Borrows `out` and the options' contents. Where `out` is a terminal, control characters are
 * escaped. To export a rank or a score with an item, put it in the metadata. */
writer_t *writer_open(FILE *out, const write_options_t *options, err_t *err);
void writer_destroy(writer_t **self_p);

int writer_add(writer_t *self, const item_t *given, err_t *err);
int writer_add_items(writer_t *self, const items_t *items, err_t *err);
/* Ends and flushes the output, and reports any failure to write. */
int writer_finish(writer_t *self, err_t *err);
/* After writer_finish: what this format lost of these items, for the user. Borrowed. */
const strings_t *writer_notes(const writer_t *self);

/* The format that a name such as "out.csv" suggests, or NULL. For one that cannot be written it
 * is the extension, which writer_open refuses. */
const char *writer_format_of_path(const char *path);
/* Fails unless the format that the name promises can be written, and agrees with `format`, which
 * may be NULL. */
int writer_check_path(const char *path, const char *format, err_t *err);
/* Such as "text/csv; charset=utf-8". */
const char *writer_media_type(const char *format);
/* Such as ".csv", for one of WRITER_FORMATS. Caller frees. */
char *writer_extension(const char *format);
