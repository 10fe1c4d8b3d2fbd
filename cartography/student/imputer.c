#include "cartography/student/imputer.h"

#include "cartography/kernels/kernels.h"
#include "cartography/model/advice_parts.h"
#include "cartography/student/student.h"

#include <math.h>

struct imputer {
    uint32_t dim, n_axes;
    float *axes; /* orthonormal, n_axes x dim */
    linear_t *student;
};

static void add_scaled(float *restrict sum, float scale, const float *restrict values, size_t n)
{
    for (size_t j = 0; j < n; j++)
        sum[j] += scale * values[j];
}

/* Gram-Schmidt on the model's weights for the vectors. */
static void add_axes(imputer_t *self, const linear_t *model)
{
    const kernels_t *kernel = kernels();
    size_t dim = self->dim;
    for (size_t c = 0; model && c < model->width && self->n_axes < dim; c++) {
        float *axis = self->axes + self->n_axes * dim;
        for (size_t j = 0; j < dim; j++)
            axis[j] = model->dense_weights[j * model->stride + c];
        float before = kernel->dot(axis, axis, dim);
        for (int pass = 0; pass < 2; pass++) /* the second removes the first's rounding */
            for (const float *other = self->axes; other < axis; other += dim)
                add_scaled(axis, -kernel->dot(axis, other, dim), other, dim);
        float left = kernel->dot(axis, axis, dim);
        if (!(left > 1e-8f * before))
            continue;
        for (size_t j = 0; j < dim; j++)
            axis[j] /= sqrtf(left);
        self->n_axes++;
    }
}

imputer_t *imputer_new(const labeler_t *labeler, const rows_t *ngrams, const vectors_t *vectors)
{
    size_t dim = vectors->dim, most = MIN(dim, 2 * ((size_t)labeler->width + 1));
    imputer_t *self = g_new(imputer_t, 1);
    *self = (imputer_t){.dim = vectors->dim, .axes = g_new0(float, most *dim)};
    add_axes(self, labeler->predictor ? predictor_linear(labeler->predictor) : NULL);
    add_axes(self, labeler->advice ? labeler->advice->student : NULL);
    self->n_axes = MAX(self->n_axes, 1); /* zeros, for models that read no vector */
    g_autofree float *places = g_new(float, vectors->n * self->n_axes + 1);
    g_autofree float *vector = g_new(float, dim);
    for (size_t i = 0; i < vectors->n; i++) {
        vectors_get(vectors, i, vector);
        for (size_t k = 0; k < self->n_axes; k++)
            places[i * self->n_axes + k] = kernels()->dot(vector, self->axes + k * dim, dim);
    }
    self->student = student_train(ngrams, places, self->n_axes);
    return self;
}

void imputer_destroy(imputer_t **self_p)
{
    g_autofree imputer_t *self = g_steal_pointer(self_p);
    if (!self)
        return;
    g_free(self->axes);
    linear_destroy(&self->student);
}

vectors_t *imputer_apply(const imputer_t *self, const rows_t *ngrams)
{
    size_t n = ngrams->n, dim = self->dim;
    g_autofree float *places = g_new(float, n * self->n_axes + 1),
                     *values = g_new0(float, n *dim + 1);
    linear_apply(self->student, ngrams, places);
    for (size_t i = 0; i < n; i++)
        for (size_t k = 0; k < self->n_axes; k++)
            add_scaled(values + i * dim, places[i * self->n_axes + k], self->axes + k * dim, dim);
    return vectors_new(values, n, self->dim);
}
