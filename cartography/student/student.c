/* Coordinate descent in the dual, which takes all outputs in one pass over a row. */
#include "cartography/student/student.h"

#include "cartography/base/rng.h"
#include "cartography/kernels/kernels.h"

enum {
    EPOCHS = 4
};

/* Small, for the outputs have no noise. Accuracy hardly changes between 0.05 and 0.3. */
static const float ridge = 0.1f;

static void start_at_mean(linear_t *model, const float *outputs, size_t n)
{
    for (size_t c = 0; c < model->width; c++) {
        double sum = 0;
        for (size_t i = 0; i < n; i++)
            sum += outputs[i * model->width + c];
        model->bias[c] = (float)(sum / (double)MAX(n, 1));
    }
}

linear_t *student_train(const rows_t *rows, const float *outputs, uint32_t width)
{
    const kernels_t *kernel = kernels();
    linear_t *model = linear_new(rows, width);
    OWNED(slotted) *slotted = slotted_new(model, rows);
    start_at_mean(model, outputs, rows->n);
    g_autofree float *duals = g_new0(float, rows->n *width + 1);
    g_autofree float *guess = g_new(float, model->stride), *step = g_new0(float, model->stride);
    rng_t rng = rng_seeded(0, "student");
    for (int epoch = 0; epoch < EPOCHS; epoch++) {
        g_autofree uint32_t *order = rng_permutation(&rng, rows->n);
        for (size_t k = 0; k < rows->n; k++) {
            size_t i = order[k];
            row_t row = rows_get(rows, i);
            float curvature = ridge + kernel->dot(row.values, row.values, row.n_entries);
            float *dual = duals + i * width;
            linear_forward(model, slotted, i, guess);
            for (size_t c = 0; c < width; c++) {
                step[c] = (outputs[i * width + c] - guess[c] - ridge * dual[c]) / curvature;
                dual[c] += step[c];
            }
            kernel->scatter((matrix_t){model->sparse_weights, model->stride}, step,
                            slotted->sparse + rows->starts[i], row.values, row.n_entries);
        }
    }
    return model;
}
