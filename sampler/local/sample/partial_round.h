/* A round on a dataset of which only a part is embedded: one that has a `partial_space`. */
#pragma once

#include "cartography/round/round.h"
#include "sampler/local/sample/dataset.h"

/* In place of round_run. */
ranking_t *partial_round_run(const round_spec_t *spec, const dataset_t *dataset,
                             const learner_t *learner, const progress_t *progress, err_t *err);

/* A sample of all its different texts, most of which that round embeds too. */
examples_t *partial_round_sample(const dataset_t *dataset, const progress_t *progress, err_t *err);
