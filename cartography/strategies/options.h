/* The options of a round, as strategies read them. With the data, they decide the batch. */
#pragma once

#include "cartography/base/strings.h"
#include "cartography/learn/data_map.h"
#include "cartography/learn/examples.h"
#include "cartography/learn/linear.h"
#include "cartography/learn/task.h"

enum {
    ROUND_MAX_BATCH = 100000,
    ROUND_MAX_KEYWORDS = 128, /* classes that have some */
};

/* Strings are borrowed. */
typedef struct {
    int64_t count; /* the batch that the strategy picks */
    const char *strategy;
    int64_t seed;
    int64_t top_up; /* random items fill the batch to this size */
    int64_t depth;  /* how much of the ranking is kept; at least the batch is */
    int64_t epochs;
    const char *g;                                /* "linear", "rbf" or "none" */
    bool without_easy;                            /* g learns hard against ambiguous only */
    const char *target;                           /* a class name, or NULL */
    const char *keywords[ROUND_MAX_KEYWORDS + 1]; /* each "CLASS=word,...", then NULL */
    bool balanced;
    region_bounds_t regions;
    /* Not a parameter: the names of the classes, for settings that name one. May be NULL. */
    const strings_t *classes;
    /* Not a parameter: the texts that people passed over and that have no label, or NULL. Fit and
     * select read them. */
    const examples_t *skipped;
    /* Not a parameter: a model to scan with, in place of one trained on the labels, or NULL. It has
     * the targets' width and the space's dimensions. Only round_fit reads it. */
    const linear_t *model;
    /* Not a parameter: whether the ranking should carry a gauge. Only round_fit reads it. */
    bool gauge;
    /* Not a parameter: whether the fit may skip what picking does not need. It cannot be packed. */
    bool picks_only;
} round_spec_t;

/* Ends a row of a param_t table that describes round_spec_t. */
#define OPTION_FIELD(name) .offset = offsetof(round_spec_t, name)

/* The weights that the options give these targets' classes, or NULL. Caller frees. */
static inline float *round_class_weights(const round_spec_t *self, const targets_t *targets)
{
    return self->balanced ? targets_balance(targets) : NULL;
}
