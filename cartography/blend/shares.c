#include "cartography/blend/shares.h"

#include "cartography/learn/task.h"

#include <math.h>

/* While a class has few labels, they do most by moving whole clusters to it. */
enum {
    FEW_LABELS = 12, /* for each class */
    CLUSTER_STEPS = 2,
    LABEL_ROWS = 8, /* that one label counts for in those steps */
};
static const float cluster_sharpness = 0.5f;

/* Turns the guessed rows' logits into probabilities, and writes the other rows. */
static void settle(dense_t *shares, const targets_t *targets, const part_t *parts, float label_rows)
{
    for (size_t i = 0; i < shares->rows; i++) {
        float *share = dense_row(shares, i);
        if (parts[i] == PART_GUESSED)
            task_type(targets->task)->activate(share, targets->width, share);
        else
            memset(share, 0, targets->width * sizeof *share);
        if (parts[i] == PART_LABELED)
            targets_add_to(targets, i, label_rows, share);
    }
}

static bool moves_clusters(const material_t *material)
{
    const targets_t *targets = material->targets;
    return !task_type(targets->task)->several && material->dense->columns > 0 &&
           material->sampled > 0 && targets->n > 0 &&
           targets->n < (size_t)FEW_LABELS * targets->width;
}

dense_t *shares_guess(const material_t *material, const part_t *parts, const expert_t *teacher,
                      const dense_t *anchors)
{
    const targets_t *targets = material->targets;
    int steps = moves_clusters(material) ? CLUSTER_STEPS : 0;
    dense_t *shares = dense_new(material->n, targets->width);
    for (size_t i = 0; i < material->n; i++)
        if (parts[i] == PART_GUESSED)
            expert_apply(teacher, material, i, dense_row(shares, i));
    settle(shares, targets, parts, steps ? LABEL_ROWS : 1);
    for (int step = 0; step < steps; step++) {
        OWNED(centroids) *centroids =
            centroids_fit(targets->task, material->dense, shares, anchors);
        dense_zero(shares);
        centroids_apply(centroids, cluster_sharpness, material->dense, shares);
        settle(shares, targets, parts, LABEL_ROWS);
    }
    return shares;
}

expert_t *expert_sizes(const material_t *material, const part_t *parts, const dense_t *shares)
{
    expert_t *self = expert_new(material, false);
    bool several = task_type(material->targets->task)->several;
    float present = 0;
    for (size_t i = 0; i < material->n; i++)
        present += parts[i] != PART_ABSENT;
    for (size_t c = 0; c < self->width; c++) {
        float size = 0;
        for (size_t i = 0; i < material->n; i++)
            size += dense_row(shares, i)[c];
        float others = several ? present - size : present / (float)self->width;
        self->dense->offsets[c] = logf((size + 0.5f) / (MAX(others, 0) + 0.5f));
    }
    return self;
}
