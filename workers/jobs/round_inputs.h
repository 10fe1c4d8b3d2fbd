/* The frames of a round's job, decoded. What is costly to decode stays on the workbench, and is
 * decoded again only when its bytes change. */
#pragma once

#include "workers/jobs/round_frames.h"
#include "workers/jobs/workbench.h"

typedef struct {
    round_spec_t spec;
    strings_t *classes;
} round_inputs_t;

/* Also puts the space on the workbench. */
round_inputs_t *round_inputs_read(job_t *job, err_t *err);
void round_inputs_destroy(round_inputs_t **self_p);

static inline bool round_inputs_has(const job_t *job, round_frame_t frame)
{
    return job_input(job, frame).left > 0;
}

/* The texts of one frame, with the vectors of another where the space has a dense part. */
examples_t *round_inputs_examples(const job_t *job, round_frame_t of_texts,
                                  round_frame_t of_vectors, err_t *err);

/* These are borrowed from the workbench. The first also gives the spec the skipped items. */
const examples_t *round_inputs_labeled(round_inputs_t *self, job_t *job, err_t *err);
const fit_t *round_inputs_fit(job_t *job, err_t *err);
/* Puts the sample of the pool on the workbench. */
int round_inputs_sample(job_t *job, err_t *err);
