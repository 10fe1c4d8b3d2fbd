/* Which parts of a pool are barren: people skip their texts, or their labels teach nothing, so that
 * a model which never saw one predicts it no better than chance. A model is least sure of exactly
 * such texts (Karamcheti et al. 2021), so picking by doubt alone spends most labels on them. */
#pragma once

#include "cartography/learn/data_map.h"
#include "cartography/learn/learner.h"
#include "cartography/survey/districts.h"

/* Each part is in an order that does not depend on how its items arrived. */
typedef struct {
    const examples_t *labeled; /* with targets */
    const rows_t *skipped;     /* or NULL */
    /* Drawn uniformly from the pool. NULL where the labeled and skipped items are all there is. */
    const rows_t *sample;
    const learner_t *learner;
    region_bounds_t bounds;
    uint64_t seed;
} survey_input_t;

/* Where some items lie. */
typedef struct {
    dense_t *places;
    uint32_t *homes; /* their districts */
} located_t;

typedef struct {
    places_t *places;
    districts_t districts;
    size_t n_labeled;
    located_t answered; /* the labeled items, then the skipped ones */
    located_t sample;   /* without one, the same again */
    /* Of the labeled items under models that never saw them. NULL unless their labels differ. */
    data_map_t *held_out;
    double chance; /* the correctness that guessing would have on that map */
    uint32_t labeled[MAX_DISTRICTS], skipped[MAX_DISTRICTS];
    double is_skipped[MAX_DISTRICTS], is_guessed[MAX_DISTRICTS]; /* probabilities */
} survey_t;

/* There is at least one labeled or skipped item. Fails only where the learner does. */
survey_t *survey_new(const survey_input_t *input, err_t *err);
void survey_destroy(survey_t **self_p);

located_t survey_locate(const survey_t *self, const rows_t *rows);
void located_clear(located_t *self);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(located_t, located_clear)

/* The probability that a district is not barren. */
static inline double survey_fertility(const survey_t *self, uint32_t district)
{
    return (1 - self->is_skipped[district]) * (1 - self->is_guessed[district]);
}
