/* How much more a class uses each term than all texts do. From the guessed classes of unlabeled
 * texts too, so that it learns the terms that no labeled text has (Nigam et al. 2000). */
#include "cartography/blend/expert.h"

#include <math.h>

static const float smoothing = 0.03f; /* of each term in a class of average size */

/* Leaves each class's use of each term in the weights. Returns the use of all terms. */
static double count_terms(expert_t *self, const material_t *material, const dense_t *shares,
                          float *by_term, double *by_class)
{
    double all = 0;
    for (size_t i = 0; i < material->n; i++) {
        row_t row = rows_get(material->sparse, i);
        const float *share = dense_row(shares, i);
        float length = 0;
        for (size_t e = 0; e < row.n_entries; e++) {
            by_term[row.columns[e]] += row.values[e];
            length += row.values[e];
        }
        all += length;
        for (size_t c = 0; c < self->width; c++) {
            if (share[c] < 0.01f)
                continue;
            by_class[c] += share[c] * length;
            for (size_t e = 0; e < row.n_entries; e++)
                self->terms.rows[row.columns[e] * self->terms.stride + c] +=
                    share[c] * row.values[e];
        }
    }
    return all;
}

expert_t *expert_term_odds(const material_t *material, const dense_t *shares)
{
    expert_t *self = expert_new(material, true);
    size_t n_terms = material->sparse->sparse_dim, width = self->width;
    g_autofree float *by_term = g_new0(float, n_terms + 1), *scales = g_new(float, width);
    g_autofree double *by_class = g_new0(double, width);
    double all = count_terms(self, material, shares, by_term, by_class);
    for (size_t c = 0; c < width; c++)
        scales[c] = (float)(all / (by_class[c] + 0.05 * all / (double)width));
    float extra = smoothing * (float)width;
    for (size_t term = 0; term < n_terms; term++) {
        float *weights = self->terms.rows + term * self->terms.stride;
        float unseen = logf(extra / (by_term[term] + extra));
        for (size_t c = 0; c < width; c++)
            weights[c] = unseen + (weights[c] > 0 ? logf(1 + weights[c] * scales[c] / extra) : 0);
    }
    return self;
}
