/* From examples to a trained function, for any task. Outputs mean what learn/targets.h says. */
#pragma once

#include "cartography/learn/learner.h"

typedef enum {
    METHOD_LINEAR,  /* liblinear: logistic or support vector regression */
    METHOD_RBF,     /* libsvm */
    METHOD_LEARNER, /* epoch by epoch: the built-in SGD, or a network */
} method_t;

enum {
    RBF_MAX_EXAMPLES = 20000
};

/* All zeros is a good default. */
typedef struct {
    method_t method;
    const learner_t *learner; /* for METHOD_LEARNER */
    uint32_t epochs;          /* for METHOD_LEARNER; 0 for its default */
    double cost;              /* C for the others; 0 chooses it by cross-validation */
    bool balanced;            /* weigh classes by their rarity */
    uint64_t seed;
} training_t;

/* Immutable, so threads may share one. */
typedef struct predictor predictor_t;

/* `examples` has targets, and texts if the learner reads them. `groups` is as in folds.h, and may
 * be NULL: it only keeps the choice of the cost honest. */
predictor_t *predictor_train(const training_t *training, const examples_t *examples,
                             const uint32_t *groups, err_t *err);
void predictor_destroy(predictor_t **self_p);

/* examples->rows->n x width outputs, which the caller frees. `learner` is used only where a
 * network was trained, and must then be of the same kind. */
float *predictor_apply(const predictor_t *self, const learner_t *learner,
                       const examples_t *examples, err_t *err);

/* Training on `train` and applying to `test` in one step, which spares storing a network. */
float *predictor_try(const training_t *training, const examples_t *train, const uint32_t *groups,
                     const examples_t *test, err_t *err);

/* Whether it is a network's, and so needs its learner and the examples' texts. */
bool predictor_is_network(const predictor_t *self);
/* Whether outputs_activate makes probabilities of its outputs. libsvm's are only votes. */
bool predictor_is_probabilistic(const predictor_t *self);

void predictor_pack(const predictor_t *self, GByteArray *out);
/* Fails unless the predictor has this width, and is safe to apply to rows of these dimensions. */
predictor_t *predictor_unpack(unpack_t *in, task_t task, uint32_t width, uint32_t dense_dim,
                              uint32_t sparse_dim);
