#include "cartography/encoder/word_vectors.h"

#include "cartography/base/parallel.h"
#include "cartography/encoder/characters.h"
#include "cartography/encoder/kernels.h"

#include <unicode/ubrk.h>

enum {
    TASK_TEXTS = 256
};

typedef struct {
    const word_vectors_t *table;
    const strings_t *texts;
    float *out;
    const progress_t *progress;
} job_t;

/* The running sum over one text's words. */
typedef struct {
    const word_vectors_t *table;
    UBreakIterator *breaks;
    float *word; /* room for one vector */
    float *sum;
    size_t n_words;
} average_t;

word_vectors_t *word_vectors_new(void)
{
    word_vectors_t *self = g_new0(word_vectors_t, 1);
    self->words = strings_new();
    self->index = g_hash_table_new(g_str_hash, g_str_equal);
    return self;
}

void word_vectors_destroy(word_vectors_t **self_p)
{
    word_vectors_t *self = g_steal_pointer(self_p);
    if (!self)
        return;
    g_hash_table_unref(self->index);
    strings_destroy(&self->words);
    g_free(self->rows);
    g_free(self);
}

void word_vectors_index(word_vectors_t *self)
{
    for (size_t row = self->words->n; row-- > 0;)
        g_hash_table_insert(self->index, (char *)strings_get(self->words, row),
                            self->rows + row * self->dimension);
}

static void divide(float *x, size_t by, size_t n)
{
    for (size_t i = 0; i < n; i++)
        x[i] /= (float)by;
}

static uint32_t sign_extended(char byte)
{
    return byte & 0x80 ? 0xffffff00u | (uint8_t)byte : (uint8_t)byte;
}

/* Adds the vectors of the n-grams of "<word>" and returns their number. */
static size_t add_ngrams(const word_vectors_t *self, const char *word, float *sum)
{
    g_autofree char *marked = g_strconcat("<", word, ">", NULL);
    const float *buckets = self->rows + self->words->n * self->dimension;
    size_t count = 0;
    for (const char *start = marked; *start; start = g_utf8_next_char(start)) {
        uint32_t hash = 2166136261u;
        const char *at = start;
        for (size_t n = 1; *at && n <= self->longest_ngram; n++) {
            /* FNV-1a, over signed bytes as in fastText. */
            for (const char *next = g_utf8_next_char(at); at < next; at++)
                hash = (hash ^ sign_extended(*at)) * 16777619u;
            bool is_bracket = n == 1 && (start == marked || !*at);
            if (n < self->shortest_ngram || is_bracket)
                continue;
            kernel_add(sum, buckets + hash % self->n_buckets * self->dimension, self->dimension);
            count++;
        }
    }
    return count;
}

/* `row` is NULL for a word that has only its n-grams. */
static void add_word(average_t *average, const char *word, const float *row)
{
    const word_vectors_t *table = average->table;
    if (table->n_buckets) {
        memset(average->word, 0, table->dimension * sizeof *average->word);
        size_t count = add_ngrams(table, word, average->word) + (row != NULL);
        if (row)
            kernel_add(average->word, row, table->dimension);
        divide(average->word, MAX(count, 1), table->dimension);
        row = count ? average->word : NULL;
    }
    if (row) {
        kernel_add(average->sum, row, table->dimension);
        average->n_words++;
    }
}

/* Adds the word if the table has it as written or in lower case. */
static bool add_listed(average_t *average, const char *word)
{
    GHashTable *index = average->table->index;
    g_autofree char *lower = NULL;
    const float *row = g_hash_table_lookup(index, word);
    if (!row) {
        lower = g_utf8_strdown(word, -1);
        row = g_hash_table_lookup(index, lower);
    }
    if (row)
        add_word(average, lower ? lower : word, row);
    return row;
}

/* Splits a run without spaces at its word boundaries, which Chinese and Thai have too. */
static void add_parts(average_t *average, const char *run)
{
    UErrorCode status = U_ZERO_ERROR;
    UText *view = utext_openUTF8(NULL, run, -1, &status);
    ubrk_setUText(average->breaks, view, &status);
    g_assert(U_SUCCESS(status));
    for (int32_t start = 0, end; (end = ubrk_next(average->breaks)) != UBRK_DONE; start = end) {
        g_autofree char *word = g_strndup(run + start, (size_t)(end - start));
        if (!add_listed(average, word))
            add_word(average, word, NULL);
    }
    utext_close(view);
}

static void average_text(average_t *average, const char *text, float *out)
{
    g_autofree char *valid = g_utf8_make_valid(text, -1);
    const char *end = valid + strlen(valid);
    average->sum = memset(out, 0, average->table->dimension * sizeof *out);
    average->n_words = 0;
    for (const char *start = valid, *at; (start = skip_spaces(start, end)) < end; start = at) {
        for (at = start; at < end && !character_is_space(g_utf8_get_char(at));)
            at = g_utf8_next_char(at);
        g_autofree char *run = g_strndup(start, (size_t)(at - start));
        if (!add_listed(average, run))
            add_parts(average, run);
    }
    divide(out, MAX(average->n_words, 1), average->table->dimension);
}

static void average_texts(void *context, size_t task, unsigned lane)
{
    const job_t *job = context;
    size_t dimension = job->table->dimension, end = MIN((task + 1) * TASK_TEXTS, job->texts->n);
    g_autofree float *word = g_new(float, dimension);
    UErrorCode status = U_ZERO_ERROR;
    average_t average = {job->table, ubrk_open(UBRK_WORD, "", NULL, 0, &status), word};
    g_assert(U_SUCCESS(status));
    for (size_t i = task * TASK_TEXTS; i < end; i++)
        average_text(&average, strings_get(job->texts, i), job->out + i * dimension);
    ubrk_close(average.breaks);
    if (lane == 0)
        progress_report(job->progress, "embedding", end, job->texts->n);
}

void word_vectors_embed(const word_vectors_t *self, const strings_t *texts, float *out,
                        const progress_t *progress)
{
    job_t job = {self, texts, out, progress};
    parallel_for((texts->n + TASK_TEXTS - 1) / TASK_TEXTS, average_texts, &job);
}
