/* What several strategies share. */
#pragma once

#include "cartography/strategies/strategy.h"

/* A head_size for strategies that work on a uniform sample of the pool. */
size_t choose_sample_size(const round_spec_t *spec, size_t n_labeled);
/* The batch, or the whole head where that is smaller. */
size_t choose_count(const selection_t *selection);

static inline void choose(choice_t *choice, size_t candidate, double score)
{
    choice->order[choice->n] = (uint32_t)candidate;
    choice->scores[choice->n++] = (float)score;
}

/* Adds up to `limit` of the n candidates, highest score first, but none that scores -INFINITY. */
void choose_highest(choice_t *choice, const double *scores, size_t n, size_t limit);
/* The same for all n, but each group's best comes before any group's second best, and so on. */
void choose_in_turns(choice_t *choice, const double *scores, const uint32_t *groups, size_t n);
/* The first of the highest. */
size_t choose_best(const double *scores, size_t n);

/* The model's probabilities, rows->n x width. Caller frees. */
float *choose_probabilities(const fit_t *fit, const rows_t *rows);

/* In nats, and summed over the classes where an item may have several. NaN stays NaN. */
double choose_entropy(task_t task, const float *probabilities, uint32_t width);

/* How far the class's logit lies above its best rival's, or its threshold. Unlike a probability,
 * it never ties at 1. */
float choose_lead(const fit_t *fit, const float *outputs, uint32_t class);
