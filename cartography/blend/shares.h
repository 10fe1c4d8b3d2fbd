/* How much each row belongs to each class, as far as labels say and a teacher guesses. */
#pragma once

#include "cartography/blend/expert.h"

typedef enum {
    PART_LABELED,
    PART_GUESSED,
    PART_ABSENT,
} part_t;

/* A row of shares for each of the material's. `anchors` is as for centroids_fit. */
dense_t *shares_guess(const material_t *material, const part_t *parts, const expert_t *teacher,
                      const dense_t *anchors);
/* The log of each class's share or, with several labels, of its odds. */
expert_t *expert_sizes(const material_t *material, const part_t *parts, const dense_t *shares);
