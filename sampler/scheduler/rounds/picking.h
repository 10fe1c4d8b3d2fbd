/* The steps from a project's answers to a ranking, each done by workers and checked here, since a
 * worker may be anybody's code. Call them in order. They block. */
#pragma once

#include "sampler/scheduler/training/fitting.h"

typedef struct {
    const fitting_t *fitting;
    learner_t *learner; /* NULL for the built-in one */
    GBytes *eligible;
    bool gauged;

    message_t *fitted; /* the fit job's reply: the fit and the map */
    fit_t *fit;        /* may be taken once there is a ranking */
    candidates_t *candidates;
    ranking_t *ranking;
} picking_t;

/* Borrows the fitting. A `gauged` ranking carries a gauge. */
picking_t *picking_new(const fitting_t *fitting, bool gauged, err_t *err);
void picking_destroy(picking_t **self_p);

/* `model` is FRAME_MODEL, or NULL. */
int picking_fit(picking_t *self, GBytes *model, err_t *err);
int picking_scan(picking_t *self, err_t *err);
int picking_select(picking_t *self, err_t *err);

/* The group of each row of the ranking, as u32. */
GBytes *picking_groups(const picking_t *self);
