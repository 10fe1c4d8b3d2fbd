/* A project's answers at one moment, ready for the jobs that train on them. Everything here
 * blocks, so it is not for the loop's thread. */
#pragma once

#include "cartography/round/check.h"
#include "sampler/scheduler/training/pool_view.h"
#include "sampler/store/rounds.h"
#include "sampler/store/suggestions.h"
#include "workers/jobs/round_jobs.h"

/* Whole when it is made, and not changed afterwards. */
typedef struct {
    pool_view_t *view;
    json_t *options; /* a round's, checked and with defaults */
    labels_t *labels;
    suggestions_t *suggestions; /* NULL without any */
    task_t task;
    strings_t *classes;             /* in byte order; none for scores */
    GBytes *frames[N_ROUND_FRAMES]; /* those of the space and the answers; the others are NULL */
    GBytes *names;                  /* the frame of the classes' own vectors, or NULL */
    bool is_guided; /* rounds scan with the project's model, as names or a goal call for */
} fitting_t;

/* Of the project as it is now. Takes `labels`, which were read before this call: the pool only
 * grows, so it then holds every row that they name. Adds the defaults to `options`. `may_wait` is
 * as for pool_view_new. */
fitting_t *fitting_new(const errand_t *errand, json_t *options, labels_t *labels, bool may_wait,
                       err_t *err);
/* As the latest round had it. Takes the labels of `stored`. */
fitting_t *fitting_of_round(const errand_t *errand, stored_round_t *stored, err_t *err);
void fitting_destroy(fitting_t **self_p);

/* The labeled texts, featurized in this process. */
examples_t *fitting_labeled(const fitting_t *self, err_t *err);
/* What replies are checked against. */
question_t fitting_question(const fitting_t *self);

/* A request for a job, with these frames and empty ones for the rest. */
job_request_t fitting_request(const fitting_t *self, const char *kind);
/* Replaces one of its frames, and adds a reference. NULL empties it. */
void fitting_set_frame(job_request_t *request, round_frame_t frame, GBytes *bytes);

/* Runs a job in this process. `learner` may be NULL. */
message_t *fitting_run_here(const job_request_t *request, learner_job_fn *job,
                            const learner_t *learner, err_t *err);
/* The checked model in the reply to a fit job. */
fit_t *fitting_read_fit(const fitting_t *self, const message_t *reply, err_t *err);
