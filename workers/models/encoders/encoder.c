#include "workers/models/encoders/encoder.h"

#include "workers/models/encoders/hub.h"
#include "workers/models/encoders/sentence_loader.h"
#include "workers/models/encoders/word_files.h"

#include <inttypes.h>
#include <math.h>
#include <xxhash.h>

#define INT8_SUFFIX ":int8"

/* Part of every identity. Raise it when a model's vectors change by more than rounding. */
enum {
    METHOD_VERSION = 1
};

struct encoder {
    sentence_model_t *model; /* one of these two is set */
    word_vectors_t *words;
    char *identity;
};

static char *identity_new(const char *kind, uint64_t hash)
{
    return g_strdup_printf("%s-%016" PRIx64, kind,
                           XXH3_64bits_withSeed(&hash, sizeof hash, METHOD_VERSION));
}

/* The spec without its precision. Caller frees. */
static char *spec_source(const char *spec)
{
    bool has_suffix = g_str_has_suffix(spec, INT8_SUFFIX);
    return g_strndup(spec, strlen(spec) - (has_suffix ? strlen(INT8_SUFFIX) : 0));
}

static int open_words(encoder_t *self, const char *path, const progress_t *progress, err_t *err)
{
    const word_vectors_t *table = self->words = word_file_read(path, progress, err);
    if (!table)
        return -1;
    const strings_t *words = table->words;
    size_t shape[] = {table->dimension, table->shortest_ngram, table->longest_ngram};
    size_t n_numbers = (words->n + table->n_buckets) * table->dimension;
    uint64_t hash = XXH3_64bits(shape, sizeof shape);
    hash = XXH3_64bits_withSeed(words->bytes, words->starts[words->n], hash);
    hash = XXH3_64bits_withSeed(table->rows, n_numbers * sizeof *table->rows, hash);
    self->identity = identity_new("words", hash);
    return 0;
}

/* So that a mistyped path is not sent to the hub. */
static bool names_hub_model(const char *source)
{
    return hub_is_name(source) &&
           !g_regex_match_simple("\\.(txt|vec|bin|ftz|gz|zip|safetensors)$", source, 0, 0);
}

static int open_source(encoder_t *self, const char *source, precision_t precision,
                       const progress_t *progress, err_t *err)
{
    bool is_folder = g_file_test(source, G_FILE_TEST_IS_DIR);
    if (!is_folder && g_file_test(source, G_FILE_TEST_EXISTS))
        return precision == PRECISION_INT8
                   ? err_set(err, ERR_USAGE, INT8_SUFFIX " is for transformers, not word vectors")
                   : open_words(self, source, progress, err);
    if (!is_folder && !names_hub_model(source))
        return err_set(err, ERR_NOT_FOUND,
                       "no such file or folder, and not a model's name such as all-MiniLM-L6-v2 or "
                       "intfloat/e5-small-v2" INT8_SUFFIX);
    OWNED(model_files) *files =
        is_folder ? model_files_in_folder(source) : model_files_on_hub(source, progress);
    self->model = sentence_model_load(files, precision, err);
    if (!self->model)
        return -1;
    self->identity = identity_new(precision == PRECISION_INT8 ? "bert-int8" : "bert-f32",
                                  model_files_hash(files));
    return 0;
}

encoder_t *encoder_open(const char *spec, const progress_t *progress, err_t *err)
{
    OWNED(encoder) *self = g_new0(encoder_t, 1);
    g_autofree char *source = spec_source(spec);
    precision_t precision = g_str_equal(source, spec) ? PRECISION_FLOAT32 : PRECISION_INT8;
    if (open_source(self, source, precision, progress, err)) {
        err_prefix(err, "encoder %s", source);
        return NULL;
    }
    return g_steal_pointer(&self);
}

void encoder_destroy(encoder_t **self_p)
{
    encoder_t *self = g_steal_pointer(self_p);
    if (!self)
        return;
    sentence_model_destroy(&self->model);
    word_vectors_destroy(&self->words);
    g_free(self->identity);
    g_free(self);
}

char *encoder_absolute_spec(const char *spec)
{
    g_autofree char *source = spec_source(spec);
    if (!g_file_test(source, G_FILE_TEST_EXISTS))
        return g_strdup(spec);
    g_autofree char *path = g_canonicalize_filename(source, NULL);
    return g_strconcat(path, spec + strlen(source), NULL);
}

size_t encoder_dimension(const encoder_t *self)
{
    return self->model ? transformer_width(self->model->transformer) : self->words->dimension;
}

const char *encoder_identity(const encoder_t *self)
{
    return self->identity;
}

float *encoder_embed(const encoder_t *self, const strings_t *texts, const progress_t *progress,
                     err_t *err)
{
    size_t n_numbers = texts->n * encoder_dimension(self);
    g_autofree float *rows = g_new(float, MAX(n_numbers, 1));
    if (self->model)
        sentence_model_embed(self->model, texts, rows, progress);
    else
        word_vectors_embed(self->words, texts, rows, progress);
    for (size_t i = 0; i < n_numbers; i++)
        if (!isfinite(rows[i])) {
            err_set(err, ERR_INPUT, "the encoder's weights are damaged: a vector is not finite");
            return NULL;
        }
    return g_steal_pointer(&rows);
}

uint32_t *encoder_tokenize(const encoder_t *self, const char *text, size_t *n)
{
    const sentence_model_t *model = self->model;
    return model ? model_tokenizer_encode(model->tokenizer, text, model->max_tokens, n) : NULL;
}
