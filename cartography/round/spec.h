/* The options of a round. With the data, they decide the batch. */
#pragma once

#include "cartography/base/strings.h"
#include "cartography/learn/data_map.h"

enum {
    ROUND_MAX_BATCH = 100000
};

/* Strings are borrowed. */
typedef struct {
    int64_t count; /* the batch that the strategy picks */
    const char *strategy;
    int64_t seed;
    int64_t top_up; /* random items fill the batch to this size */
    int64_t depth;  /* how much of the ranking is kept; at least the batch is */
    int64_t epochs;
    const char *g;     /* "linear" or "rbf" */
    bool without_easy; /* g learns hard against ambiguous only */
    region_bounds_t regions;
    /* Not a parameter: the names of the classes, for settings that name one. May be NULL. */
    const strings_t *classes;
} round_spec_t;

/* Describes round_spec_t: for command options, operation parameters and params_bind. */
extern const param_t round_params[];

round_spec_t round_spec_defaults(void);
/* What the table cannot check, such as the strategy's name. Fails with ERR_USAGE. */
int round_spec_check(const round_spec_t *self, err_t *err);
