#include "cartography/learn/scorer.h"

#include "cartography/features/terms.h"

enum {
    CACHE_LINE = 64 /* tables start on one, so that no vector straddles two */
};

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
        self->sparse_weights = g_aligned_alloc(model->n_slots * stride, sizeof(float), CACHE_LINE);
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
    g_aligned_free((*self_p)->sparse_weights);
    g_free((*self_p)->dense_weights);
    g_clear_pointer(self_p, g_free);
}

/* Each list's sum, by place. Caller frees. */
static float *sum_lists(const segments_t *lists, const uint32_t *slots, matrix_t table)
{
    float *sums = g_new(float, lists->n *table.stride);
    kernels()->sum_segments(
        sums, table, &(lists_t){lists->n, lists->starts, lists->entries, slots, terms_sublinear()});
    return sums;
}

static float *sum_columns(const scorer_t *self, const segments_t *lists)
{
    return sum_lists(lists, self->model->slots,
                     (matrix_t){self->sparse_weights, self->model->stride});
}

/* For each word of the vocabulary, its own weights beside the sum of its grams'. */
static float *fold_vocabulary(const scorer_t *self, const terms_t *terms)
{
    size_t stride = self->model->stride, n_words = terms->grams.n;
    g_autofree float *gram_sums = sum_columns(self, &terms->grams);
    float *folded = g_aligned_alloc((n_words + 1) * 2 * stride, sizeof(float), CACHE_LINE);
    for (size_t word = 0; word < n_words; word++) {
        const float *own =
            self->sparse_weights + self->model->slots[terms->word_columns[word]] * stride;
        const float *grams = gram_sums + terms->grams.places[word] * stride;
        float *row = folded + word * 2 * stride;
        for (size_t k = 0; k < stride; k += 4) {
            memcpy(row + k, own + k, 4 * sizeof *row);
            memcpy(row + stride + k, grams + k, 4 * sizeof *row);
        }
    }
    return folded;
}

/* In fours, which compilers turn into vectors. */
static void combine_blocks(float *restrict out, const float *bias, const float *words,
                           const float *pairs, row_scale_t scale, size_t stride)
{
    for (size_t first = 0; first < stride; first += 4)
        for (size_t i = 0, k = first; i < 4; i++, k++)
            out[k] =
                bias[k] + scale.words * (words[k] + pairs[k]) + scale.grams * words[stride + k];
}

static void score_terms(const scorer_t *self, const terms_t *terms, float *outputs)
{
    size_t n = terms->words.n, stride = self->model->stride, width = self->model->width;
    float *folded = fold_vocabulary(self, terms);
    g_autofree float *word_sums = sum_lists(&terms->words, NULL, (matrix_t){folded, 2 * stride});
    g_aligned_free(folded);
    g_autofree float *padded = g_new(float, stride);
    g_autofree float *pair_sums = sum_columns(self, &terms->pairs);
    for (size_t i = 0; i < n; i++) {
        /* A row's padding runs into the next, which overwrites it. The last ones have no room. */
        bool has_room = i * width + stride <= n * width;
        combine_blocks(has_room ? outputs + i * width : padded, self->model->bias,
                       word_sums + terms->words.places[i] * 2 * stride,
                       pair_sums + terms->pairs.places[i] * stride, terms->scales[i], stride);
        if (!has_room)
            memcpy(outputs + i * width, padded, width * sizeof *outputs);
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
