/* What `reviews score`, `pragmatics` and `skim` share: training, evaluating and running. */
#pragma once

#include "cartography/model/evaluation.h"
#include "sampler/console/table.h"
#include "sampler/local/train/trainer.h"
#include "sampler/studies/reviews/commands/commands.h"
#include "sampler/studies/reviews/tasks/assistant.h"

#define LEARNING_HELP                                                                         \
    "With -o it trains a model, and with --model it applies one. Otherwise it evaluates: it " \
    "trains "                                                                                 \
    "on 70% and tests on 20%, as NLPeer does, unless --folds, --splits or --test says otherwise. "

extern const param_t learning_params[];

typedef struct {
    assistance_t task;
    bool splits_papers; /* NLPeer's split lets one paper's cases fall on both sides */
    double cost;        /* of a linear model; 0 for that of `cartal train` */
    bool balanced;
    cases_t *(*start)(void);
    /* Adds the cases of one input, whose `place` is as for corpus_open. */
    int (*gather)(cases_t *cases, const char *path, const args_t *args, size_t place, err_t *err);
    /* `texts` are the tested cases' and `scale` is theirs. */
    json_t *(*measure)(const evaluation_t *evaluation, const strings_t *texts, rating_scale_t scale,
                       uint64_t seed);
    const char *measure_columns;
    int (*apply)(const assistant_t *model, const version_t *version, const args_t *args,
                 table_t *table, err_t *err);
    const char *result_columns;
} learning_t;

int learning_run(const learning_t *self, const args_t *args, err_t *err);
