#include "workers/models/encoders/vector_stream.h"

#include <errno.h>
#include <math.h>
#include <sys/stat.h>
#include <zlib.h>

enum {
    READ_BYTES = 1 << 18
};

static const size_t MAX_TABLE_BYTES = (size_t)8 << 30;

struct vector_stream {
    gzFile file;
    size_t file_size;
    const progress_t *progress;
    GString *buffer;
    size_t at; /* in buffer */
    bool ended;
    size_t n_rows, row_capacity;
};

vector_stream_t *vector_stream_open(const char *path, const progress_t *progress, err_t *err)
{
    struct stat status;
    gzFile file = stat(path, &status) == 0 ? gzopen(path, "rbe") : NULL;
    if (!file) {
        err_set(err, ERR_SYSTEM, "cannot read it: %s", g_strerror(errno));
        return NULL;
    }
    vector_stream_t *self = g_new(vector_stream_t, 1);
    *self = (vector_stream_t){file, (size_t)status.st_size, progress, g_string_new(NULL)};
    return self;
}

void vector_stream_destroy(vector_stream_t **self_p)
{
    vector_stream_t *self = g_steal_pointer(self_p);
    if (!self)
        return;
    gzclose(self->file);
    g_string_free(self->buffer, TRUE);
    g_free(self);
}

const char *vector_stream_peek(vector_stream_t *self, size_t wanted, size_t *size)
{
    GString *buffer = self->buffer;
    while (buffer->len - self->at < wanted && !self->ended) {
        size_t kept = g_string_erase(buffer, 0, (gssize)self->at)->len;
        self->at = 0;
        int got = gzread(self->file, g_string_set_size(buffer, kept + READ_BYTES)->str + kept,
                         READ_BYTES);
        g_string_set_size(buffer, kept + (size_t)MAX(got, 0));
        self->ended = got < READ_BYTES;
        progress_report(self->progress, "reading word vectors (kB)",
                        (size_t)MAX(gzoffset(self->file), 0) / 1000, self->file_size / 1000);
    }
    *size = MIN(wanted, buffer->len - self->at);
    return buffer->str + self->at;
}

const char *vector_stream_take(vector_stream_t *self, size_t size)
{
    size_t available;
    const char *bytes = vector_stream_peek(self, size, &available);
    if (available < size)
        return NULL;
    self->at += size;
    return bytes;
}

char *vector_stream_take_until(vector_stream_t *self, char delimiter, size_t limit)
{
    size_t size;
    char *start = (char *)vector_stream_peek(self, limit, &size);
    char *end = memchr(start, delimiter, size);
    if (!end && (size == 0 || size == limit))
        return NULL;
    self->at += end ? (size_t)(end - start) + 1 : size;
    if (end)
        *end = '\0';
    return start;
}

bool vector_stream_skip(vector_stream_t *self, const char *prefix)
{
    size_t size;
    const char *bytes = vector_stream_peek(self, strlen(prefix), &size);
    return size == strlen(prefix) && !memcmp(bytes, prefix, size) && vector_stream_take(self, size);
}

bool vector_stream_at_end(vector_stream_t *self)
{
    size_t size;
    vector_stream_peek(self, 1, &size);
    return size == 0;
}

int vector_stream_check(const vector_stream_t *self, err_t *err)
{
    int code;
    const char *message = gzerror(self->file, &code);
    if (code == Z_OK)
        return 0;
    const char *after_path = g_strrstr(message, ": ");
    return err_set(err, code == Z_ERRNO ? ERR_SYSTEM : ERR_INPUT, "cannot %s it: %s",
                   code == Z_ERRNO ? "read" : "inflate", after_path ? after_path + 2 : message);
}

float *vector_stream_add_row(vector_stream_t *self, word_vectors_t *table, err_t *err)
{
    size_t row_size = table->dimension * sizeof *table->rows;
    size_t word_bytes = table->words->starts[table->words->n];
    if ((self->n_rows + 1) * row_size + word_bytes > MAX_TABLE_BYTES) {
        err_set(err, ERR_LIMIT, "its vectors take more than %zu GiB", MAX_TABLE_BYTES >> 30);
        return NULL;
    }
    if (self->n_rows == self->row_capacity) {
        self->row_capacity += self->row_capacity / 2 + 16;
        table->rows = g_realloc_n(table->rows, self->row_capacity, row_size);
    }
    return table->rows + self->n_rows++ * table->dimension;
}

int vector_stream_take_row(vector_stream_t *self, word_vectors_t *table, err_t *err)
{
    const char *bytes = vector_stream_take(self, table->dimension * sizeof(float));
    if (!bytes)
        return err_set(err, ERR_INPUT, "the file is cut short");
    float *row = vector_stream_add_row(self, table, err);
    if (!row)
        return -1;
    memcpy(row, bytes, table->dimension * sizeof *row);
    for (size_t i = 0; i < table->dimension; i++)
        if (!isfinite(row[i]))
            return err_set(err, ERR_INPUT, "a number is not finite");
    return 0;
}
