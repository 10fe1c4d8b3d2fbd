#include "cartography/blend/expert.h"

expert_t *expert_new(const material_t *material, bool reads_terms)
{
    uint32_t width = material->targets->width;
    size_t stride = kernel_stride(width), size = material->sparse->sparse_dim * stride;
    expert_t *self = g_new(expert_t, 1);
    *self = (expert_t){.width = width,
                       .terms = {reads_terms ? g_new0(float, size + 1) : NULL, stride},
                       .dense = centroids_new(width, (uint32_t)material->dense->columns)};
    return self;
}

void expert_destroy(expert_t **self_p)
{
    g_autofree expert_t *self = g_steal_pointer(self_p);
    if (!self)
        return;
    g_free(self->terms.rows);
    centroids_destroy(&self->dense);
}

void expert_apply(const expert_t *self, const material_t *material, size_t i, float *out)
{
    const kernels_t *kernel = kernels();
    const dense_t *directions = self->dense->directions;
    memset(out, 0, self->terms.stride * sizeof *out);
    for (size_t c = 0; c < self->width; c++)
        out[c] = self->dense->offsets[c] + kernel->dot(dense_row(directions, c),
                                                       dense_row(material->dense, i),
                                                       directions->columns);
    row_t row = rows_get(material->sparse, i);
    if (self->terms.rows)
        kernel->gather(out, self->terms, row.columns, row.values, row.n_entries);
}

void expert_add(expert_t *self, const material_t *material, float scale, const expert_t *other)
{
    centroids_add(self->dense, scale, other->dense);
    size_t size = other->terms.rows ? material->sparse->sparse_dim * self->terms.stride : 0;
    for (size_t i = 0; i < size; i++)
        self->terms.rows[i] += scale * other->terms.rows[i];
}

linear_t *expert_to_linear(const expert_t *self, const material_t *material, uint32_t sparse_dim)
{
    size_t n_terms = material->sparse->sparse_dim, dim = material->dense->columns;
    rows_t all_terms = {.n = 1,
                        .dense_dim = (uint32_t)dim,
                        .sparse_dim = sparse_dim,
                        .starts = (size_t[]){0, n_terms},
                        .columns = material->columns};
    linear_t *linear = linear_new(&all_terms, self->width);
    size_t stride = linear->stride;
    for (size_t i = 0; i < n_terms * stride; i++) /* slot 0 is for unknown terms */
        linear->sparse_weights[stride + i] = self->terms.rows[i] * material->sparse_scale;
    for (size_t c = 0; c < self->width; c++) {
        const float *direction = dense_row(self->dense->directions, c);
        for (size_t j = 0; j < dim; j++)
            linear->dense_weights[j * stride + c] = direction[j] * material->dense_scale;
        linear->bias[c] = self->dense->offsets[c] + vector_dot(direction, material->origin, dim);
    }
    return linear;
}
