#include "sampler/studies/reviews/tasks/cases.h"

#include "workers/models/featurizer.h"

/* Averaging brings the vectors of reviews close together. This spreads them as far as n-grams. */
static const float mean_vector_weight = 3;

cases_t *cases_new(const char *const *classes, uint32_t n_traits)
{
    g_assert(n_traits <= CASES_MAX_TRAITS);
    cases_t *self = g_new(cases_t, 1);
    *self = (cases_t){.classes = classes ? strings_of(classes) : strings_new(),
                      .n_traits = n_traits,
                      .papers = strings_new(),
                      .texts = strings_new(),
                      .traits = g_array_new(false, false, sizeof(float)),
                      .answers = g_array_new(false, false, sizeof(float)),
                      .pieces = strings_new(),
                      .piece_counts = g_array_new(false, false, sizeof(size_t))};
    return self;
}

void cases_destroy(cases_t **self_p)
{
    cases_t *self = g_steal_pointer(self_p);
    if (!self)
        return;
    strings_destroy(&self->classes);
    strings_destroy(&self->papers);
    strings_destroy(&self->texts);
    strings_destroy(&self->pieces);
    g_array_unref(self->traits);
    g_array_unref(self->answers);
    g_array_unref(self->piece_counts);
    g_free(self);
}

void cases_add(cases_t *self, case_t one)
{
    self->n++;
    strings_add(self->papers, one.paper);
    strings_add(self->texts, one.text);
    g_array_append_vals(self->traits, one.traits, self->n_traits);
    g_array_append_val(self->answers, one.answer);
    size_t count = one.review ? review_count_sentences(one.review) : 0;
    g_array_append_val(self->piece_counts, count);
    if (count)
        review_list_sentences(one.review, self->pieces);
    else
        strings_add(self->pieces, one.text);
}

static vectors_t *embed(const cases_t *self, const encoder_t *encoder, const progress_t *progress,
                        err_t *err)
{
    g_autofree float *pieces = encoder_embed(encoder, self->pieces, progress, err);
    if (!pieces)
        return NULL;
    size_t dim = encoder_dimension(encoder);
    g_autofree float *means = g_new0(float, self->n *dim);
    const float *next = pieces;
    for (size_t i = 0; i < self->n; i++) {
        size_t count = g_array_index(self->piece_counts, size_t, i);
        float weight = count ? mean_vector_weight / (float)count : 1;
        for (size_t piece = 0; piece < MAX(count, 1); piece++)
            for (size_t j = 0; j < dim; j++)
                means[i * dim + j] += weight * *next++;
    }
    return vectors_new(means, self->n, (uint32_t)dim);
}

static rows_t *with_traits(const cases_t *self, const rows_t *rows)
{
    const uint32_t first = SPARSE_COLUMNS - CASES_MAX_TRAITS;
    rows_t *extended = rows_new(rows->dense_dim, rows->sparse_dim);
    for (size_t i = 0; i < rows->n; i++) {
        row_t row = rows_get(rows, i);
        g_autofree uint32_t *columns = g_new(uint32_t, row.n_entries + self->n_traits);
        g_autofree float *values = g_new(float, row.n_entries + self->n_traits);
        size_t n = 0;
        for (size_t e = 0; e < row.n_entries; e++) {
            columns[n] = row.columns[e];
            values[n] = row.values[e];
            n += row.columns[e] < first;
        }
        for (uint32_t t = 0; t < self->n_traits; t++, n++) {
            columns[n] = first + t;
            values[n] = g_array_index(self->traits, float, i * self->n_traits + t);
        }
        rows_add(extended, (row_t){row.dense, columns, values, n});
    }
    return extended;
}

static targets_t *targets_of(const cases_t *self)
{
    uint32_t width = (uint32_t)self->classes->n;
    targets_t *targets = targets_new(width ? TASK_CLASSIFY : TASK_REGRESS, self->n, MAX(width, 1));
    for (size_t i = 0; i < self->n; i++)
        if (width)
            targets->classes[i] = (uint32_t)g_array_index(self->answers, float, i);
        else
            targets->values[i] = g_array_index(self->answers, float, i);
    return targets;
}

examples_t *cases_examples(const cases_t *self, const encoder_t *encoder, bool network,
                           const progress_t *progress, space_t **space, err_t *err)
{
    OWNED(vectors) *vectors = encoder ? embed(self, encoder, progress, err) : NULL;
    if (encoder && !vectors)
        return NULL;
    const featurizer_t featurizer = {.sparse = network ? SPARSE_NONE : SPARSE_NGRAMS,
                                     .dense = vectors != NULL};
    examples_t *examples = featurizer_examples(&featurizer, self->texts, vectors, space, NULL, err);
    if (!examples)
        return NULL;
    examples->targets = targets_of(self);
    examples->texts = network ? strings_copy(self->texts) : NULL;
    if (self->n_traits && examples->rows->sparse_dim) {
        OWNED(rows) *plain = examples->rows;
        examples->rows = with_traits(self, plain);
    }
    return examples;
}
