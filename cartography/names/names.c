#include "cartography/names/names.h"

#include "cartography/learn/task.h"

#include <math.h>

enum {
    STEPS = 5
};
/* Logits for a cosine of 1 with a name: at the start, in each step, and in the model. */
static const float first_say = 32;
static const float later_say = 8;
static const float last_say = 5;
static const float size_say = 0.25f;

static void normalize(float *vector, size_t dim)
{
    float length = sqrtf(vector_dot(vector, vector, dim));
    dense_scale(vector, length > 1e-6f ? 1 / length : 0, dim);
}

/* Names are all alike in being names, so what they share is taken out. */
static centroids_t *contrast_names(names_t *self, const vectors_t *vectors, const float *origin)
{
    size_t dim = vectors->dim;
    centroids_t *plain = centroids_new((uint32_t)vectors->n, vectors->dim);
    OWNED(dense) *sum = dense_new(1, dim);
    float count = 0, lengths = 0;
    for (size_t c = 0; c < vectors->n; c++) {
        float *name = dense_row(plain->directions, c);
        vectors_get(vectors, c, name);
        normalize(name, dim);
        vector_add(sum->values, 1, name, dim);
        count += self->named[c] = vectors->scales[c] != 0;
    }
    for (size_t c = 0; c < vectors->n; c++) {
        float *name = dense_row(plain->directions, c);
        if (self->named[c] && count > 1)
            vector_add(name, -1 / count, sum->values, dim);
        lengths += sqrtf(vector_dot(name, name, dim));
        vector_add(dense_row(self->anchors, c), 1, name, dim);
        normalize(dense_row(self->anchors, c), dim);
    }
    for (size_t c = 0; c < vectors->n; c++) {
        float *name = dense_row(plain->directions, c);
        dense_scale(name, lengths > 1e-6f ? count / lengths : 0, dim);
        /* Measured from the pool's mean, the names would cut its largest class in pieces. */
        plain->offsets[c] = -vector_dot(name, origin, dim);
    }
    return plain;
}

/* Turns logits into shares among the named classes, and writes the log of each one's size. */
static void share_out(const names_t *self, dense_t *logits, float *log_sizes)
{
    uint32_t width = (uint32_t)logits->columns;
    g_autofree float *sizes = g_new0(float, width);
    for (size_t i = 0; i < logits->rows; i++) {
        float *row = dense_row(logits, i);
        for (size_t c = 0; c < width; c++)
            row[c] = self->named[c] ? row[c] + size_say * log_sizes[c] : -1e30f;
        task_classify.activate(row, width, row);
        for (size_t c = 0; c < width; c++)
            sizes[c] += self->named[c] ? row[c] : (row[c] = 0);
    }
    for (size_t c = 0; c < width; c++)
        log_sizes[c] = logf(sizes[c] + 1 + (float)logits->rows / 1000);
}

names_t *names_new(task_t task, const vectors_t *vectors, const dense_t *rows, const float *origin)
{
    size_t width = vectors->n;
    names_t *self = g_new(names_t, 1);
    *self = (names_t){.anchors = dense_new(width, vectors->dim),
                      .named = g_new0(bool, width),
                      .model = centroids_new((uint32_t)width, vectors->dim)};
    OWNED(centroids) *plain = contrast_names(self, vectors, origin);
    OWNED(dense) *shares = dense_new(rows->rows, width);
    g_autofree float *log_sizes = g_new0(float, width);
    for (int step = 0; step < STEPS; step++) {
        centroids_add(self->model, step ? later_say : first_say, plain);
        dense_zero(shares);
        centroids_apply(self->model, 1, rows, shares);
        share_out(self, shares, log_sizes);
        centroids_destroy(&self->model);
        self->model =
            centroids_fit(step + 1 < STEPS ? TASK_CLASSIFY : task, rows, shares, self->anchors);
    }
    centroids_add(self->model, last_say, plain);
    return self;
}

void names_destroy(names_t **self_p)
{
    g_autofree names_t *self = g_steal_pointer(self_p);
    if (!self)
        return;
    dense_destroy(&self->anchors);
    g_free(self->named);
    centroids_destroy(&self->model);
}
