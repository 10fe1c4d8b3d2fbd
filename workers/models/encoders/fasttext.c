#include "workers/models/encoders/fasttext.h"

#include "workers/models/encoders/limits.h"

enum {
    OLDEST_VERSION = 11,
    NEWEST_VERSION = 12,
    SUPERVISED = 3,
    MAX_NGRAM = 32,
    ENTRY_TAIL_BYTES = 9, /* after each word, its count and its kind */
};

typedef struct __attribute__((packed)) {
    uint32_t version, dimension;
    uint32_t training[6];
    uint32_t model, n_buckets, shortest_ngram, longest_ngram;
    uint32_t rate_updates;
    double sampling;
    uint32_t n_entries, n_words, n_labels;
    uint64_t n_tokens;
    int64_t n_pruned; /* negative unless the model is quantized */
} header_t;

typedef struct __attribute__((packed)) {
    uint8_t quantized;
    uint64_t rows, columns;
} matrix_header_t;

static int damaged(err_t *err)
{
    return err_set(err, ERR_INPUT, "the fastText model is damaged or cut short");
}

static int quantized(err_t *err)
{
    return err_set(err, ERR_INPUT, "a quantized fastText model is not supported: use its .bin");
}

/* The words come first, then a classifier's labels. */
static bool read_dictionary(vector_stream_t *stream, const header_t *header, strings_t *words)
{
    for (uint32_t i = 0; i < header->n_entries; i++) {
        const char *word = vector_stream_take_until(stream, '\0', MAX_WORD_BYTES);
        if (word && i < header->n_words)
            strings_add(words, word);
        if (!word || !vector_stream_take(stream, ENTRY_TAIL_BYTES))
            return false;
    }
    return words->n == header->n_words;
}

int fasttext_read(vector_stream_t *stream, word_vectors_t *table, err_t *err)
{
    const header_t *in_file = (const header_t *)vector_stream_take(stream, sizeof *in_file);
    if (!in_file)
        return damaged(err);
    header_t header = *in_file;
    if (header.version < OLDEST_VERSION || header.version > NEWEST_VERSION)
        return err_set(err, ERR_INPUT, "fastText's format %u is not supported", header.version);
    if (header.n_pruned >= 0)
        return quantized(err);
    if (header.dimension < 1 || header.dimension > ENCODER_MAX_DIMENSION ||
        header.longest_ngram > MAX_NGRAM || !read_dictionary(stream, &header, table->words))
        return damaged(err);

    const matrix_header_t *matrix = (const void *)vector_stream_take(stream, sizeof *matrix);
    if (matrix && matrix->quantized)
        return quantized(err);
    if (!matrix || matrix->columns != header.dimension ||
        matrix->rows != (uint64_t)header.n_words + header.n_buckets)
        return damaged(err);
    bool old_classifier = header.version == OLDEST_VERSION && header.model == SUPERVISED;
    table->dimension = header.dimension;
    table->n_buckets = header.longest_ngram && !old_classifier ? header.n_buckets : 0;
    table->shortest_ngram = header.shortest_ngram;
    table->longest_ngram = header.longest_ngram;
    for (size_t row = 0; row < table->words->n + table->n_buckets; row++)
        if (vector_stream_take_row(stream, table, err))
            return err_prefix(err, "row %zu", row + 1);
    return 0;
}
