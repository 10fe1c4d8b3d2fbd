/* A batch straight from files. */
#pragma once

#include "cartography/base/param.h"
#include "cartography/base/progress.h"
#include "cartography/learn/task.h"

#include <jansson.h>

/* The files. Beside these, `options` holds round_params, feature_options and read_params. */
extern const param_t sample_params[];

typedef struct {
    json_t *picks;  /* an array of {id, score, text, top_up} */
    json_t *barren; /* from barren_describe */
    char *fallback; /* or NULL */
    task_t task;
    strings_t *classes;
} sampled_t;

sampled_t *sample_pick(const json_t *options, const progress_t *progress, err_t *err);
void sampled_destroy(sampled_t **self_p);
