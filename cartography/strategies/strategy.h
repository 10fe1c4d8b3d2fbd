/* A way to pick items: one file in cartography/strategies and one row of its table. */
#pragma once

#include "cartography/learn/learner.h"
#include "cartography/strategies/fit.h"
#include "cartography/strategies/options.h"
#include "cartography/survey/barren.h"

/* One shard, as a strategy scores it. */
typedef struct {
    const round_spec_t *spec;
    const fit_t *fit;
    const space_t *space;
    const features_t *shard;
    const float *outputs; /* shard->n x fit->model->width; NULL without a model */
    const void *state;    /* from `open` */
} shard_view_t;

/* The end of a round, as a strategy sees it. */
typedef struct {
    const round_spec_t *spec;
    const fit_t *fit;
    const learner_t *learner;  /* never NULL */
    const examples_t *labeled; /* in order of fingerprint */
    const examples_t *head;    /* the best candidates with their features: no blanks, at least 1 */
    const candidate_t *ranked; /* the same candidates' keys */
    const examples_t *sample;  /* drawn uniformly from the pool; may overlap the head */
    const uint32_t *sample_rows; /* the sample's rows in the pool */
    size_t eligible;             /* how many rows it was drawn from */
    const rows_t *skipped;       /* in order of fingerprint, or NULL */
} selection_t;

/* What `select` fills in. Candidates that it leaves out follow in the scan's order. */
typedef struct {
    size_t n;
    /* Best first: indices into the head followed by the sample, with room for all of both. */
    uint32_t *order;
    float *scores;  /* for each entry of `order` */
    char *fallback; /* allocated, or NULL */
    barren_list_t barren;
} choice_t;

struct strategy {
    const char *name;
    const char *summary;
    /* Without two different labels, `random` stands in. Others get a model when there is one. */
    bool needs_model;
    /* Whether it needs those labels even where the spec gives it a model. */
    bool needs_labels;
    /* Whether it can work with scores as labels. Where not, `cal` stands in. */
    bool takes_scores;
    /* Whether its model weights the classes by their rarity without being asked to. */
    bool balanced;
    /* Whether the bounds between the map's regions change its picks. */
    bool reads_map;

    /* Each of these may be NULL. */

    /* The options that it reads and that not every strategy does. round_params lists them too. */
    const param_t *options;
    /* Adds fit->extra, and may replace the map or name a stand-in. `labeled`, and at this point
     * the map, are in order of fingerprint. */
    int (*fit)(const round_spec_t *spec, const examples_t *labeled, fit_t *fit, err_t *err);
    /* Turns fit->extra into the state that one scan's threads share; NULL if it is damaged. */
    void *(*open)(const fit_t *fit, const space_t *space);
    void (*close)(void *state);
    /* Writes a finite key for each row; lower is better. A key may depend only on its own row.
     * Without it, the scan keeps a uniform random sample. */
    void (*score)(const shard_view_t *view, float *keys);
    /* How many of the best candidates `select` wants. */
    size_t (*head_size)(const round_spec_t *spec, size_t n_labeled);
    /* How large a uniform sample it wants beside them. */
    size_t (*sample_size)(size_t n_labeled);
    /* Reorders the head. Without it the ranking is the scan's, and a score is minus the key. */
    int (*select)(const selection_t *selection, choice_t *choice, err_t *err);
};
