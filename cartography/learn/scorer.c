#include "cartography/learn/scorer.h"

#include "cartography/features/terms.h"

struct scorer {
    const linear_t *model;
    const space_t *space;
    float *sparse_weights; /* the model's, times each column's idf */
    float *dense_weights;  /* transposed: width x dense_dim */
};

scorer_t *scorer_new(const linear_t *model, const space_t *space)
{
    scorer_t *self = g_new(scorer_t, 1);
    size_t stride = model->stride;
    *self = (scorer_t){model, space, NULL, g_new(float, (size_t)model->width * model->dense_dim)};
    if (space->sparse == SPARSE_NGRAMS) {
        self->sparse_weights = g_new(float, model->n_slots *stride);
        for (size_t slot = 0; slot < model->n_slots; slot++) {
            float idf = space->idf[model->columns[slot]];
            for (size_t k = slot * stride; k < (slot + 1) * stride; k++)
                self->sparse_weights[k] = model->sparse_weights[k] * idf;
        }
    }
    for (size_t j = 0; j < model->dense_dim; j++)
        for (size_t k = 0; k < model->width; k++)
            self->dense_weights[k * model->dense_dim + j] = model->dense_weights[j * stride + k];
    return self;
}

void scorer_destroy(scorer_t **self_p)
{
    if (!*self_p)
        return;
    g_free((*self_p)->sparse_weights);
    g_free((*self_p)->dense_weights);
    g_clear_pointer(self_p, g_free);
}

/* Sums segments of columns. Looking up all slots first lets those cache misses overlap. */
static void sum_columns(const scorer_t *self, const segments_t *segments, matrix_t out)
{
    const uint32_t *slots = self->model->slots, *entries = segments->entries;
    size_t total = segments_total(segments);
    g_autofree uint32_t *slotted = g_new(uint32_t, total + ENTRY_LOOKAHEAD);
    for (size_t e = 0; e < total; e++)
        slotted[e] = slots[entries[e] & ENTRY_ROW] | (entries[e] & ~(uint32_t)ENTRY_ROW);
    memset(slotted + total, 0, ENTRY_LOOKAHEAD * sizeof *slotted);
    kernels()->sum_segments(out, (matrix_t){self->sparse_weights, self->model->stride},
                            terms_sublinear(), slotted, segments->starts, segments->n);
}

/* For each word of the vocabulary, its own weights beside the sum of its grams'. */
static float *fold_vocabulary(const scorer_t *self, const terms_t *terms)
{
    size_t stride = self->model->stride, n_words = terms->grams.n;
    float *folded = g_new(float, (n_words + 1) * 2 * stride);
    for (size_t word = 0; word < n_words; word++) {
        size_t slot = self->model->slots[terms->word_columns[word]];
        for (size_t k = 0; k < stride; k += 4)
            memcpy(folded + word * 2 * stride + k, self->sparse_weights + slot * stride + k,
                   4 * sizeof *folded);
    }
    sum_columns(self, &terms->grams, (matrix_t){folded + stride, 2 * stride});
    return folded;
}

static void score_terms(const scorer_t *self, const terms_t *terms, float *outputs)
{
    size_t n = terms->words.n, stride = self->model->stride, width = self->model->width;
    g_autofree float *folded = fold_vocabulary(self, terms);
    g_autofree float *sums = g_new(float, n * 3 * stride);
    kernels()->sum_segments((matrix_t){sums, 3 * stride}, (matrix_t){folded, 2 * stride},
                            terms_sublinear(), terms->words.entries, terms->words.starts, n);
    sum_columns(self, &terms->pairs, (matrix_t){sums + 2 * stride, 3 * stride});
    for (size_t i = 0; i < n; i++) {
        const float *words = sums + i * 3 * stride, *grams = words + stride,
                    *pairs = grams + stride;
        row_scale_t scale = terms->scales[i];
        for (size_t k = 0; k < width; k++)
            outputs[i * width + k] =
                self->model->bias[k] + scale.words * (words[k] + pairs[k]) + scale.grams * grams[k];
    }
}

static void add_dense(const scorer_t *self, const vectors_t *vectors, float *outputs)
{
    const kernels_t *kernel = kernels();
    size_t width = self->model->width, dim = vectors->dim;
    g_autofree float *row = g_new(float, dim);
    for (size_t i = 0; i < vectors->n; i++) {
        vectors_get(vectors, i, row);
        for (size_t k = 0; k < width; k++)
            outputs[i * width + k] += kernel->dot(row, self->dense_weights + k * dim, dim);
    }
}

void scorer_apply(const scorer_t *self, const features_t *shard, float *outputs)
{
    const linear_t *model = self->model;
    if (shard->n == 0)
        return;
    if (self->space->sparse == SPARSE_PAIRS) {
        OWNED(rows) *rows = space_rows(self->space);
        features_expand(shard, self->space, NULL, shard->n, rows);
        linear_apply(model, rows, outputs);
        return;
    }
    if (self->space->sparse == SPARSE_NGRAMS)
        score_terms(self, shard->terms, outputs);
    else
        for (size_t i = 0; i < shard->n; i++)
            memcpy(outputs + i * model->width, model->bias, model->width * sizeof *outputs);
    if (model->dense_dim)
        add_dense(self, shard->vectors, outputs);
}
