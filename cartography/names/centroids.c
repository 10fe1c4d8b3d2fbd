#include "cartography/names/centroids.h"

#include "cartography/kernels/kernels.h"
#include "cartography/learn/task.h"

#include <math.h>

static const float anchor_members = 7;
static const float sharpness = 32; /* logits for a cosine of 1 */
static const float least_share = 0.01f;

centroids_t *centroids_new(uint32_t width, uint32_t dim)
{
    centroids_t *self = g_new(centroids_t, 1);
    *self = (centroids_t){.directions = dense_new(width, dim), .offsets = g_new0(float, width)};
    return self;
}

void centroids_destroy(centroids_t **self_p)
{
    g_autofree centroids_t *self = g_steal_pointer(self_p);
    if (!self)
        return;
    dense_destroy(&self->directions);
    g_free(self->offsets);
}

void vector_add(float *to, float scale, const float *from, size_t dim)
{
    dense_deflate(to, -scale, from, dim);
}

float vector_dot(const float *a, const float *b, size_t dim)
{
    return kernels()->dot(a, b, dim);
}

/* Most rows belong to few classes, so this is several times quicker than a product. */
static void sum_members(const dense_t *rows, const dense_t *shares, dense_t *sums, float *sizes)
{
    for (size_t i = 0; i < rows->rows; i++) {
        const float *share = dense_row(shares, i);
        for (size_t c = 0; c < sums->rows; c++) {
            if (share[c] >= least_share) {
                vector_add(dense_row(sums, c), share[c], dense_row(rows, i), rows->columns);
                sizes[c] += share[c];
            }
        }
    }
}

/* The mean of the classes, not of the rows: that of the rows lies inside a large class. */
static dense_t *find_middle(const dense_t *sums, const float *sizes)
{
    dense_t *middle = dense_new(1, sums->columns);
    float present = 0;
    for (size_t c = 0; c < sums->rows; c++) {
        vector_add(middle->values, 1 / (sizes[c] + 1), dense_row(sums, c), sums->columns);
        present += sizes[c] > 0;
    }
    dense_scale(middle->values, 1 / MAX(present, 1), sums->columns);
    return middle;
}

centroids_t *centroids_fit(task_t task, const dense_t *rows, const dense_t *shares,
                           const dense_t *anchors)
{
    size_t width = shares->columns, dim = rows->columns;
    bool several = task_type(task)->several;
    centroids_t *self = centroids_new((uint32_t)width, (uint32_t)dim);
    OWNED(dense) *sums = dense_new(width, dim);
    g_autofree float *sizes = g_new0(float, width);
    sum_members(rows, shares, sums, sizes);
    OWNED(dense) *middle = several ? dense_new(1, dim) : find_middle(sums, sizes);
    for (size_t c = 0; c < width; c++) {
        float *direction = dense_row(self->directions, c), *sum = dense_row(sums, c);
        vector_add(direction, 1, sum, dim);
        vector_add(direction, -sizes[c], middle->values, dim);
        if (anchors)
            vector_add(direction, anchor_members, dense_row(anchors, c), dim);
        float length = sqrtf(vector_dot(direction, direction, dim));
        dense_scale(direction, length > 1e-6f ? sharpness / length : 0, dim);
        /* With several labels, the border lies halfway between the members and the others. */
        float inside = vector_dot(direction, sum, dim), others = (float)rows->rows - sizes[c];
        self->offsets[c] = several ? (inside / (others + 1) - inside / (sizes[c] + 1)) / 2
                                   : -vector_dot(direction, middle->values, dim);
    }
    return self;
}

void centroids_apply(const centroids_t *self, float scale, const dense_t *rows, dense_t *out)
{
    OWNED(dense) *turned = dense_new(rows->columns, out->columns);
    dense_transpose(self->directions, turned);
    for (size_t first = 0; first < rows->rows; first += 64) {
        size_t n = MIN(64, rows->rows - first);
        dense_t part = dense_slice(rows, first, n);
        dense_multiply_add(dense_slice(out, first, n), scale, dense_plain(&part), *turned);
    }
    for (size_t i = 0; i < rows->rows; i++)
        for (size_t c = 0; c < out->columns; c++)
            dense_row(out, i)[c] += scale * self->offsets[c];
}

void centroids_add(centroids_t *self, float scale, const centroids_t *other)
{
    for (size_t c = 0; c < self->directions->rows; c++) {
        vector_add(dense_row(self->directions, c), scale, dense_row(other->directions, c),
                   self->directions->columns);
        self->offsets[c] += scale * other->offsets[c];
    }
}
