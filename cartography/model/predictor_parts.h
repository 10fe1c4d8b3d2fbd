/* What predictor.c and training.c share. */
#pragma once

#include "cartography/learn/solvers.h"
#include "cartography/model/predictor.h"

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

predictor_t *predictor_new(form_t form, const targets_t *targets);
