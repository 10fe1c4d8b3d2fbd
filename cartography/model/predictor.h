/* From examples to a trained function, for any task. Outputs mean what learn/targets.h says. */
#pragma once

#include "cartography/learn/learner.h"
#include "cartography/model/calibration.h"

typedef enum {
    METHOD_LINEAR,  /* a blend where training_blends, and otherwise liblinear */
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

    /* Only a blend reads these, and blend.h describes them. With names, it needs no label. */
    const vectors_t *names;
    const examples_t *pool;
    float beyond_pool;
    /* Or NULL. A blend writes `width` outputs here for each example that it held out. */
    float *held_out;
} training_t;

bool training_blends(const training_t *training, task_t task);

/* Immutable, so threads may share one. */
typedef struct predictor predictor_t;

/* `examples` has targets, and texts if the learner reads them. `groups` is as in folds.h, and may
 * be NULL: it only keeps what is measured on held-out labels honest. */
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

/* The model whose outputs are the predictor's, for scans and rounds; or NULL. Borrowed. */
const linear_t *predictor_linear(const predictor_t *self);
/* Not in predictor_pack's bytes, which are those of the first model files. */
calibration_t *predictor_calibration(predictor_t *self);

/* Whether it is a network's, and so needs its learner and the examples' texts. */
bool predictor_is_network(const predictor_t *self);
/* Whether outputs_activate makes probabilities of its outputs. libsvm's are only votes. */
bool predictor_is_probabilistic(const predictor_t *self);

void predictor_pack(const predictor_t *self, GByteArray *out);
/* Fails unless the predictor has this width, and is safe to apply to rows of these dimensions. */
predictor_t *predictor_unpack(unpack_t *in, task_t task, uint32_t width, uint32_t dense_dim,
                              uint32_t sparse_dim);
