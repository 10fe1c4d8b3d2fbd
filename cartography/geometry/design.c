#include "cartography/geometry/design.h"

#include "cartography/geometry/similarity.h"
#include "cartography/stats/describe.h"

#include <math.h>

/* The variance of a label's noise, against a prior variance of 1. */
static const float noise = 0.5f;
/* A near-copy's cosine is this far on the way from an unrelated pair's to 1. */
static const double copy_likeness = 0.6;

enum {
    BLOCK = 32 /* labeled rows absorbed at once */
};

/* The posterior covariance of two rows is their cosine less the dot product of their columns in
 * `factors`, which has a row for each label. The columns are the sample, the candidates and the
 * labeled rows, each part padded for the kernels. */
typedef struct {
    const design_t *design;
    similarity_t *similarity;
    size_t first_candidate, first_labeled;
    dense_t *factors;
    size_t n_factors;
    dense_t *covariances; /* candidates x sample */
    float *variances;     /* of the candidates */
    double *gains;
    uint32_t *copies; /* how many picks each candidate nearly copies; UINT32_MAX once picked */
    float copy_cosine;
    uint32_t *taken; /* for each candidate, the picks from its part */
} posterior_t;

static size_t append_padded(rows_t *columns, const rows_t *part)
{
    g_autofree float *zeros = g_new0(float, part->dense_dim + 1);
    rows_append(columns, part);
    while (columns->n % DENSE_LANES)
        rows_add(columns, (row_t){zeros, &(uint32_t){0}, zeros, 0});
    return columns->n;
}

static dense_t first_factors(const posterior_t *self, size_t rows, size_t columns)
{
    return (dense_t){rows, columns, self->factors->stride, self->factors->values};
}

static void keep_cosines(void *context, size_t row, const float *cosines)
{
    const dense_t *out = context;
    memcpy(dense_row(out, row), cosines, out->columns * sizeof *cosines);
}

/* Unrelated rows have a cosine near 0 on n-grams, but up to 0.8 with some encoders. */
static float find_copy_cosine(const posterior_t *self)
{
    size_t labeled = self->design->labeled->n, sample = self->design->sample->n;
    double sum = 0;
    for (size_t l = 0; l < labeled; l++)
        for (size_t s = 0; s < sample; s++)
            sum += dense_row(self->factors, l)[s];
    double unrelated = sum / (double)MAX(1, labeled * sample);
    return (float)(unrelated + copy_likeness * (1 - unrelated));
}

/* The next n rows of the factors hold the cosines of the n columns from `column` on. This turns
 * them into factors: one block of a Cholesky decomposition. */
static void absorb(posterior_t *self, size_t column, size_t n)
{
    size_t width = self->factors->columns;
    dense_t block = dense_slice(self->factors, self->n_factors, n);
    dense_multiply_add(block, -1, dense_turned(self->factors, column),
                       first_factors(self, self->n_factors, width));
    for (size_t i = 0; i < n; i++) {
        float *factor = dense_row(&block, i);
        dense_scale(factor, 1 / sqrtf(fmaxf(0, factor[column + i]) + noise), width);
        for (size_t later = i + 1; later < n; later++)
            dense_deflate(dense_row(&block, later), factor[column + later], factor, width);
    }
    self->n_factors += n;
}

/* Takes `scale` times the sample's part of `factor` off candidate i's covariances. */
static void update_gain(posterior_t *self, size_t i, float scale, const float *factor)
{
    float *covariances = dense_row(self->covariances, i);
    float explained = dense_deflate(covariances, scale, factor, self->covariances->columns);
    uint32_t twin = self->design->entries[i].twin;
    if (twin != DESIGN_NO_TWIN) /* or being in the sample would be a merit */
        explained -= covariances[twin] * covariances[twin];
    self->variances[i] -= scale * scale;
    self->gains[i] = self->design->entries[i].weight * fmaxf(0, explained) /
                     (fmaxf(0, self->variances[i]) + noise);
}

static void condition_on_labels(posterior_t *self)
{
    const design_t *design = self->design;
    similarity_each(self->similarity, design->labeled, keep_cosines, self->factors);
    self->copy_cosine = find_copy_cosine(self);
    for (size_t first = 0; first < design->labeled->n; first += BLOCK)
        absorb(self, self->first_labeled + first, MIN(BLOCK, design->labeled->n - first));

    OWNED(similarity) *sample = similarity_new(design->sample);
    self->covariances = similarity_matrix(sample, design->candidates);
    dense_multiply_add(*self->covariances, -1, dense_turned(self->factors, self->first_candidate),
                       first_factors(self, self->n_factors, design->sample->n));
    for (size_t i = 0; i < design->candidates->n; i++) {
        self->variances[i] = 1;
        for (size_t l = 0; l < self->n_factors; l++) {
            float factor = dense_row(self->factors, l)[self->first_candidate + i];
            self->variances[i] -= factor * factor;
        }
        update_gain(self, i, 0, self->factors->values);
    }
}

/* Candidates of a lower tier go first, whatever their gain. */
static uint64_t tier_of(const posterior_t *self, size_t i)
{
    const design_entry_t *entry = &self->design->entries[i];
    const uint32_t *limits = self->design->limits;
    bool is_full = limits && self->taken[i] >= limits[entry->part];
    return 3 * (uint64_t)self->copies[i] + (entry->given ? 0 : is_full ? 2 : 1);
}

static size_t find_best(const posterior_t *self)
{
    size_t best = 0;
    for (size_t i = 1; i < self->design->candidates->n; i++)
        if (tier_of(self, i) != tier_of(self, best) ? tier_of(self, i) < tier_of(self, best)
                                                    : self->gains[i] > self->gains[best])
            best = i;
    return best;
}

static void condition_on_pick(posterior_t *self, size_t pick)
{
    const rows_t *candidates = self->design->candidates;
    dense_t row = dense_slice(self->factors, self->n_factors, 1);
    const float *of_candidates = row.values + self->first_candidate;
    similarity_fill(self->similarity, candidates, pick, row);
    self->copies[pick] = UINT32_MAX;
    for (size_t i = 0; i < candidates->n; i++)
        if (self->copies[i] != UINT32_MAX && of_candidates[i] > self->copy_cosine)
            self->copies[i]++;
    for (size_t i = 0; i < candidates->n; i++)
        self->taken[i] += self->design->entries[i].part == self->design->entries[pick].part;
    absorb(self, self->first_candidate + pick, 1);
    for (size_t i = 0; i < candidates->n; i++)
        if (self->copies[i] != UINT32_MAX)
            update_gain(self, i, of_candidates[i], row.values);
}

static void order_the_rest(const posterior_t *self, size_t done, uint32_t *order)
{
    size_t n = self->design->candidates->n;
    g_autofree double *keys = g_new(double, n);
    for (size_t i = 0; i < n; i++)
        keys[i] = self->copies[i] + 1 / (1 + self->gains[i]);
    g_autofree uint32_t *rest = stats_order(keys, n);
    memcpy(order + done, rest, (n - done) * sizeof *rest);
}

void design_order(const design_t *design, size_t count, uint32_t *order, float *gains)
{
    size_t n = design->candidates->n;
    count = MIN(count, n);
    posterior_t self = {design, .variances = g_new0(float, n), .gains = g_new0(double, n),
                        .copies = g_new0(uint32_t, n), .taken = g_new0(uint32_t, n)};
    OWNED(rows) *columns = rows_new(design->sample->dense_dim, design->sample->sparse_dim);
    self.first_candidate = append_padded(columns, design->sample);
    self.first_labeled = append_padded(columns, design->candidates);
    append_padded(columns, design->labeled);
    self.similarity = similarity_new(columns);
    self.factors = dense_new(design->labeled->n + count, columns->n);

    condition_on_labels(&self);
    for (size_t i = 0; i < count; i++) {
        order[i] = (uint32_t)find_best(&self);
        condition_on_pick(&self, order[i]);
    }
    order_the_rest(&self, count, order);
    for (size_t i = 0; i < n; i++)
        gains[i] = (float)self.gains[order[i]];

    similarity_destroy(&self.similarity);
    dense_destroy(&self.factors);
    dense_destroy(&self.covariances);
    g_free(self.variances);
    g_free(self.gains);
    g_free(self.copies);
    g_free(self.taken);
}
