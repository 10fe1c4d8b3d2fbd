/* What predictor.c and training.c share. */
#pragma once

#include "cartography/learn/solvers.h"
#include "cartography/model/calibration.h"

/* Stored in model files. */
typedef enum {
    FORM_LINEAR,
    FORM_RBF,
    FORM_NETWORK,
    FORM_SQUASHED, /* linear, then tanh */
} form_t;

struct predictor {
    form_t form;
    uint32_t width;
    float lowest, highest; /* no output leaves this range */
    linear_t *linear;
    rbf_t *rbf;
    GBytes *network;
    calibration_t calibration;
};

static inline struct predictor *predictor_new(form_t form, const targets_t *targets)
{
    struct predictor *self = g_new(struct predictor, 1);
    *self = (struct predictor){
        .form = form, .width = targets->width, .lowest = -G_MAXFLOAT, .highest = G_MAXFLOAT};
    if (!task_type(targets->task)->has_classes)
        targets_range(targets, &self->lowest, &self->highest);
    return self;
}
