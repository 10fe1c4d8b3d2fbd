/* Models trained to convergence by liblinear and libsvm. Repeatable, and safe on any thread. */
#pragma once

#include "cartography/learn/linear.h"
#include "cartography/learn/targets.h"

typedef enum {
    LOSS_LOGISTIC,
    LOSS_SQUARED_HINGE,
    LOSS_SQUARED_HINGE_DUAL, /* the same model, several times sooner on rows of unit length */
} loss_t;

typedef struct {
    loss_t loss;                /* for classes; scores always get support vector regression */
    double cost;                /* C */
    double tolerance;           /* when to stop */
    double bias;                /* the value of the constant feature */
    double epsilon;             /* the error that regression ignores */
    const float *class_weights; /* one for each class, or NULL */
} solver_options_t;

/* liblinear, one class against the rest. Two classes give opposite outputs,
 * whose difference is the decision value. A class without examples never wins. rows->n > 0. */
linear_t *solver_train(const rows_t *rows, const targets_t *targets,
                       const solver_options_t *options);

/* libsvm with an RBF kernel, for classes or scores. Time grows with the square of rows->n. */
typedef struct rbf rbf_t;

/* `gamma` 0 takes one over the rows' total variance. Uses the options' cost, epsilon and class
 * weights. rows->n > 0. */
rbf_t *rbf_train(const rows_t *rows, const targets_t *targets, const solver_options_t *options,
                 double gamma);
void rbf_destroy(rbf_t **self_p);
/* Writes rows->n x width outputs. Two classes give opposite ones, as above, and more give votes. */
void rbf_apply(const rbf_t *self, const rows_t *rows, float *outputs);

/* The support vectors as rows, f64 gamma and u32 count of classes seen; for classes, the i32 label
 * and then the i32 count of vectors of each; then libsvm's f64 offsets and coefficients. */
void rbf_pack(const rbf_t *self, GByteArray *out);
/* Fails unless the model has this task, this width and rows of these dimensions. */
rbf_t *rbf_unpack(unpack_t *in, task_t task, uint32_t width, uint32_t dense_dim,
                  uint32_t sparse_dim);
