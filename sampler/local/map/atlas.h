/* A data map together with its items, wherever `cartal map` got it from. */
#pragma once

#include "cartography/lab/suspects.h"
#include "cartography/learn/data_map.h"
#include "proto/params.h"
#include "sampler/local/gold.h"

/* Owns its parts. */
typedef struct {
    items_t *items; /* a text or label that is not known is "" */
    data_map_t *map;
    /* These are NULL for a map that came without its training dynamics. */
    strings_t *classes;
    targets_t *targets;
    float *outputs; /* map->epochs x n x width */
    suspects_t *suspects;
    json_t *barren; /* from barren_describe, or NULL */
} atlas_t;

void atlas_destroy(atlas_t **self_p);

/* --epochs and --seed. */
extern const param_t atlas_params[];

/* `options` holds those and region_params in all of these, and perhaps feature_options. */

/* Trains on the items, which it takes, and watches. `task` is NULL to go by the labels.
 * Looks for barren regions among these and `skipped`, unless that is NULL. */
atlas_t *atlas_learn(gold_t *gold, const items_t *skipped, const char *task, const json_t *options,
                     const progress_t *progress, err_t *err);

/* From allenai/cartography's files: a folder of training dynamics, or a file of metrics. */
atlas_t *atlas_read_dynamics(const char *path, const json_t *options, const progress_t *progress,
                             err_t *err);
/* Takes the texts, labels and class names of the items with the same ids, from the file `path`. */
int atlas_join_items(atlas_t *atlas, const items_t *known, const char *path, err_t *err);

/* Makes the map and the suspects from the targets and outputs. `rows` may be NULL. */
void atlas_survey(atlas_t *self, uint32_t epochs, const rows_t *rows, const json_t *options);
region_bounds_t atlas_bounds(const json_t *options);

/* How much item i's label is in doubt, from 0 to 1, and whether it is likely wrong. */
double atlas_doubt(const atlas_t *self, size_t i);
bool atlas_disputes(const atlas_t *self, size_t i);
/* The items whose labels are likely wrong, the most doubtful first. Caller frees. */
uint32_t *atlas_errors(const atlas_t *self, size_t *n);
/* A new object with all that is known of item i. */
json_t *atlas_row(const atlas_t *self, size_t i);
/* A new object that counts the items, those of each region, and the likely errors. */
json_t *atlas_counts(const atlas_t *self);

int atlas_write_dynamics(const atlas_t *self, const char *folder, err_t *err);
int atlas_write_plot(const atlas_t *self, const char *path, err_t *err);
int atlas_write_report(const atlas_t *self, const char *path, err_t *err);
