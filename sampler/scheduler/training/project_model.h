/* The model that a project predicts and exports with, and that its goal is about. It is trained as
 * `cartal train` trains, from the answers, the classes' names and a sample of the pool, and it
 * takes the advice of other models' suggestions. Immutable,
 * and reference counted. Making one blocks. */
#pragma once

#include "cartography/model/labeler.h"
#include "sampler/scheduler/training/fitting.h"
#include "sampler/scheduler/training/pool_census.h"

typedef struct {
    labeler_t *labeler;
    strings_t *classes;
    pool_sample_t *sample;
    float *confidence; /* for each of the sample; NULL for scores, or if it cannot decide */
    suggestions_t *suggestions; /* as they were then; NULL without any */
    pool_sample_t *suggested;   /* some that have any and are not in the sample, or NULL */
} project_model_t;

typedef enum {
    TRAIN_ON_WORKER,
    TRAIN_HERE, /* so that a call never waits behind a round */
} trainer_place_t;

/* Trains, unless the notes have the model of exactly these answers. */
project_model_t *project_model_of(const fitting_t *fitting, trainer_place_t place, err_t *err);
/* The same, and remembers it as that of a round. */
project_model_t *project_model_of_round(const fitting_t *fitting, int64_t round, err_t *err);
/* The one that was so remembered, or NULL. */
project_model_t *project_model_recall(pool_notes_t *notes, int64_t round);
void project_model_destroy(project_model_t **self_p);

/* For a labeler that can decide. `groups` are the examples', or NULL for texts of no pool. */
decisions_t *project_model_decide(const project_model_t *self, const examples_t *examples,
                                  const uint32_t *groups);

/* FRAME_MODEL for the fit job, or NULL where it has no classes to scan for. */
GBytes *project_model_frame(const project_model_t *self);
