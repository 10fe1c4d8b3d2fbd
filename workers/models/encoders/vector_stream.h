/* What the readers of word vectors share: a file that may be gzipped, and the growing table. */
#pragma once

#include "cartography/encoder/word_vectors.h"

enum {
    MAX_WORD_BYTES = 4096
};

typedef struct vector_stream vector_stream_t;

vector_stream_t *vector_stream_open(const char *path, const progress_t *progress, err_t *err);
void vector_stream_destroy(vector_stream_t **self_p);

/* The next bytes, without moving on. `*size` is below `wanted` only at the end of the file. */
const char *vector_stream_peek(vector_stream_t *self, size_t wanted, size_t *size);
/* Moves past `size` bytes and gives them, or gives NULL where fewer are left. They last until the
 * next call. */
const char *vector_stream_take(vector_stream_t *self, size_t size);
/* Takes the bytes before `delimiter` or the end of the file, and gives them as a string. NULL at
 * the end, or where `limit` bytes hold no delimiter. */
char *vector_stream_take_until(vector_stream_t *self, char delimiter, size_t limit);
/* Moves past `prefix` if that comes next. */
bool vector_stream_skip(vector_stream_t *self, const char *prefix);
bool vector_stream_at_end(vector_stream_t *self);
/* Fails if the end was that of a damaged or unreadable file. */
int vector_stream_check(const vector_stream_t *self, err_t *err);

/* Room for one more row at the end of the table. It grows with what is read, whatever a header
 * says. */
float *vector_stream_add_row(vector_stream_t *self, word_vectors_t *table, err_t *err);
/* Adds a row of raw float32s from the file. */
int vector_stream_take_row(vector_stream_t *self, word_vectors_t *table, err_t *err);
