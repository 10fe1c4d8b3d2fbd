/* The model that labels a whole pool: predictor_train's default, with one more class for the texts
 * that people skip, which are out of scope, and with the advice of other models where there is
 * any. Immutable, and reference counted. */
#pragma once

#include "cartography/model/advice.h"
#include "cartography/model/predictor.h"

typedef struct {
    task_t task;
    uint32_t width;         /* of the labels, without that class */
    bool knows_scope;       /* whether the predictor has it, as its last output */
    predictor_t *predictor; /* NULL where there was nothing to learn from */
    advice_t *advice;       /* NULL without a source that counts */
} labeler_t;

/* Borrows its parts, whose order matters only where there are hints. */
typedef struct {
    const examples_t *labeled; /* with targets */
    const examples_t *skipped; /* or NULL */
    const examples_t *pool;    /* different texts of the pool, at most BLEND_POOL_ROWS; or NULL */
    float beyond_pool;         /* the share of the pool's texts that it leaves out */
    const vectors_t *names;    /* one for each class, or NULL */
    uint64_t seed;

    const examples_t *suggested; /* more texts of the pool, which have hints; or NULL */
    const hints_t *hints;        /* on `labeled`, `pool` and `suggested` in turn; or NULL */
} labeler_input_t;

labeler_t *labeler_train(const labeler_input_t *input, err_t *err);
labeler_t *labeler_ref(labeler_t *self);
void labeler_destroy(labeler_t **self_p);

/* For round_spec_t: the model of the labels' own classes. NULL for scores, or without one. */
linear_t *labeler_scan_model(const labeler_t *self);

typedef struct {
    targets_t *labels; /* for a text that is out of scope, the label that it would have */
    bool *out_of_scope;
    /* The chance that the label, or being out of scope, is right. NaN for scores. */
    float *confidence;
    float *chances; /* n x width, of the classes; or the scores */
} decisions_t;

static inline bool labeler_can_decide(const labeler_t *self)
{
    return self->predictor || self->advice;
}

/* For a labeler that can. `hints` may be NULL. */
decisions_t *labeler_decide(const labeler_t *self, const examples_t *examples,
                            const hints_t *hints);
void decisions_destroy(decisions_t **self_p);

/* u32 task, width, knows_scope and whether it has a predictor; then that, and its calibration;
 * then whether it has advice, and that. */
void labeler_pack(const labeler_t *self, GByteArray *out);
/* Fails unless it is of this task and width, and safe to apply in the space. */
labeler_t *labeler_unpack(unpack_t *in, task_t task, uint32_t width, const space_t *space);
