/* Whether what a step of a round gave, in another process, answers what it was asked. Unpacking
 * only shows that a reply is well formed. The next step also trusts its shapes, rows and order.
 * Each check fails with ERR_INPUT, and says what disagrees. */
#pragma once

#include "cartography/round/round.h"

/* What was asked. */
typedef struct {
    uint32_t dense_dim, sparse_dim; /* of the space */
    task_t task;
    uint32_t width; /* of the targets */
    size_t n_labeled;
    size_t n_rows; /* of the pool */
    /* Bit i % 8 of byte i / 8 is set where row i may be picked. NULL: all may. */
    const uint8_t *eligible;
} question_t;

int fit_check(const fit_t *self, const question_t *question, err_t *err);
/* For a map that travels apart from its fit. */
int fit_check_map(const data_map_t *map, const question_t *question, err_t *err);
/* At most `most` different rows that may be picked, in order. */
int candidates_check_list(const candidate_t *list, size_t n, size_t most,
                          const question_t *question, err_t *err);
/* For one scan's candidates, or merged ones. */
int candidates_check(const candidates_t *self, const question_t *question, const quota_t *quota,
                     err_t *err);
int ranking_check(const ranking_t *self, const question_t *question, const quota_t *quota,
                  err_t *err);
