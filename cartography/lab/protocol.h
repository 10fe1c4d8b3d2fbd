/* The rules of a simulation, which are the same for every strategy in it. */
#pragma once

#include "cartography/base/param.h"
#include "cartography/lab/testbed.h"

typedef struct {
    int64_t initial, batch, rounds;
    bool cover_classes;           /* the initial labels have one of each class */
    double noise;                 /* the share of labels that the simulated annotator gets wrong */
    const char *off_topic_answer; /* "skip" or "guess" */
    const char *judge;            /* "liblinear" or "libsvm" */
    const char *metric;           /* or NULL for the task's headline */
    double recall;                /* at which reading stops, for "reading-saved" */
} protocol_t;

/* Describes protocol_t. */
extern const param_t protocol_params[];

typedef enum {
    MEASURE_HEADLINE, /* accuracy; micro-F1 for several labels; Pearson's correlation for scores */
    MEASURE_MACRO_F1,
    MEASURE_RARE_FOUND,
    MEASURE_READING_SAVED,
} measure_t;

measure_t protocol_metric(const protocol_t *self);
/* As --metric spells it. */
const char *measure_name(measure_t metric, task_t task);

/* Fails with ERR_USAGE where the data cannot be simulated or measured so. `target` may be NULL. */
int protocol_check(const protocol_t *self, const testbed_t *testbed, const char *target,
                   err_t *err);
/* Drops the rounds that a pool of n cannot fill. The last batch may be short. */
void protocol_fit_to_pool(protocol_t *self, size_t n);
/* How many answers there are after `round` rounds in a pool of n. Skips count. */
size_t protocol_labels(const protocol_t *self, size_t round, size_t n);
