/* The one reader of items, for every format in docs/formats.md. It streams: memory is flat apart
 * from a few bytes an id. One thread at a time; the chunks are independent of it. */
#pragma once

#include "sampler/formats/items.h"
#include "sampler/formats/read_options.h"

typedef struct reader reader_t;

/* "-" is stdin. `options` may be NULL. Errors name the file, the line and the cause. */
reader_t *reader_open(const char *path, const read_options_t *options, err_t *err);
void reader_destroy(reader_t **self_p);

/* Gives the next chunk, which the caller owns and which is never empty, or NULL at the end.
 * After a failure every call fails in the same way.
 *
 * Every item has an id, and a text that is not blank; rows without one are skipped and noted. An
 * id repeats only with the same text: for each annotator, or under --id. */
int reader_next(reader_t *self, items_t **chunk, err_t *err);

/* Rows skipped so far. */
size_t reader_skipped(const reader_t *self);
/* For a progress bar: how many of the file's bytes are behind us. `total` is 0 while a pipe
 * has more. */
void reader_position(const reader_t *self, size_t *done, size_t *total);
/* What the user should be told, complete once the end is reached: skipped rows by line, labels
 * that differ only in case, and so on. Each note names the file. Borrowed. */
const strings_t *reader_notes(const reader_t *self);
/* At the end of a file that gave no label: a note on the columns that look like labels, or NULL.
 * With `by_name`, only a usual name of labels counts. Caller frees. */
char *reader_hint(const reader_t *self, bool by_name);
/* How the file is being read, as a new object: file, format, encoding, text_column, label_column,
 * id_column, metadata_columns, and so far: rows, labeled, skipped. */
json_t *reader_describe(const reader_t *self);

/* A whole file at once. Adds the reader's notes to `notes`, unless that is NULL. */
items_t *items_read(const char *path, const read_options_t *options, strings_t *notes, err_t *err);
