/* One run of simulated annotation: a strategy picks, the data set answers, and a judge model that
 * is the same for every strategy measures what the labels are worth. */
#pragma once

#include "cartography/base/progress.h"
#include "cartography/lab/testbed.h"
#include "cartography/round/round.h"

typedef struct {
    int64_t initial, batch, rounds;
    double noise;      /* the share of labels that the simulated annotator gets wrong */
    const char *judge; /* "liblinear" or "libsvm" */
} protocol_t;

/* Describes protocol_t. */
extern const param_t protocol_params[];

/* Drops the rounds that a pool of n cannot fill. The last batch may be short. */
void protocol_fit_to_pool(protocol_t *self, size_t n);
/* How many labels there are after `round` rounds in a pool of n. */
size_t protocol_labels(const protocol_t *self, size_t round, size_t n);

/* The judge's results on the test set after one round. */
typedef struct {
    double accuracy, macro_f1;
    double rare_recall; /* the mean over the rare classes; NaN where there are none */
} verdict_t;

typedef struct {
    size_t n_picks, n_verdicts;
    uint32_t *picks;     /* rows of the pool in the order they were labeled, from the first label */
    verdict_t *verdicts; /* on the initial labels, then after each round */
    uint32_t fallbacks;  /* rounds in which the strategy could not do its usual work */
    char *fallback;      /* the first such round's reason, or NULL */
} trial_t;

typedef struct {
    const testbed_t *testbed;
    protocol_t protocol; /* fitted to the pool */
    /* Decides the initial labels and the annotator's mistakes: equal in trials that are paired. */
    uint64_t seed;
    round_spec_t spec;          /* its own seed decides the strategy's random numbers */
    const learner_t *learner;   /* or NULL */
    const progress_t *progress; /* or NULL */
} trial_plan_t;

trial_t *trial_run(const trial_plan_t *plan, err_t *err);
/* Judges picks made elsewhere: distinct rows, as many as the protocol ends with. */
trial_t *trial_replay(const trial_plan_t *plan, const uint32_t *picks);
void trial_destroy(trial_t **self_p);

void trial_pack(const trial_t *self, GByteArray *out);
/* Fails unless the trial fits the plan. */
trial_t *trial_unpack(unpack_t *in, const trial_plan_t *plan);
