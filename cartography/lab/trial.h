/* One run of simulated annotation: a strategy picks, the data set answers, and a judge measures
 * what the labels are worth. */
#pragma once

#include "cartography/base/progress.h"
#include "cartography/lab/judge.h"
#include "cartography/round/round.h"

typedef struct {
    size_t n_picks, n_verdicts;
    /* Rows of the pool in the order they were answered, from the first label. To measure the
     * reading saved, they go on past the protocol's rounds until its recall is reached. */
    uint32_t *picks;
    verdict_t *verdicts; /* on the initial labels, then after each of the protocol's rounds */
    uint32_t fallbacks;  /* rounds in which the strategy could not do its usual work */
    char *fallback;      /* the first such round's reason, or NULL */
} trial_t;

typedef struct {
    const testbed_t *testbed;
    protocol_t protocol; /* checked, and fitted to the pool */
    /* Decides the initial labels and the annotator's mistakes: equal in trials that are paired. */
    uint64_t seed;
    round_spec_t spec;          /* its own seed decides the strategy's random numbers */
    const learner_t *learner;   /* or NULL */
    const progress_t *progress; /* or NULL */
} trial_plan_t;

trial_t *trial_run(const trial_plan_t *plan, err_t *err);
/* How many picks a trial needs that starts with these n distinct rows. More than n where they are
 * too few. */
size_t trial_length(const trial_plan_t *plan, const uint32_t *picks, size_t n);
/* Judges picks made elsewhere: n distinct rows, as many as trial_length says. */
trial_t *trial_replay(const trial_plan_t *plan, const uint32_t *picks, size_t n, err_t *err);
void trial_destroy(trial_t **self_p);

/* How many of the n picks are read until the protocol's recall is reached, or n + 1. */
size_t trial_reading(const trial_plan_t *plan, const uint32_t *picks, size_t n);

void trial_pack(const trial_t *self, const trial_plan_t *plan, GByteArray *out);
/* Fails unless the trial fits the plan. */
trial_t *trial_unpack(unpack_t *in, const trial_plan_t *plan);
