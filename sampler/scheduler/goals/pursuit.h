/* What one round does for its project's goal. goals.lua has the phases and keeps the state, and
 * cartography/certify makes the decisions. Call these in order; they block. */
#pragma once

#include "sampler/scheduler/goals/inspection.h"

typedef enum {
    PHASE_NO_GOAL,
    PHASE_LEARNING,
    PHASE_AUDITING,
    PHASE_MET,
} phase_t;

typedef struct {
    phase_t phase;
    goal_t goal;
    const char *target; /* of a recall goal, or NULL; borrowed from `stored` */
    json_t *stored;     /* what the store said */
    json_t *state;      /* the figures for `status`, and what the next round needs */
    inspection_t *inspection;
    bool is_new_audit;
    int64_t awaited; /* a group without whose answer more draws are of no use, or -1 */
} pursuit_t;

/* Before the labels are read, so that the store can tell whether any changed since. */
pursuit_t *pursuit_read(const errand_t *errand, err_t *err);
void pursuit_destroy(pursuit_t **self_p);

/* Turns the default strategy into the one that reaches the goal soonest. */
void pursuit_steer(const pursuit_t *self, const labels_t *labels, json_t *options);
/* A search picks at random until its class has a label or a name to go by. */
void pursuit_check_target(const pursuit_t *self, const fitting_t *fitting, json_t *options);
/* Judges the audit, if one is under way. After a failure the phase is learning. */
int pursuit_judge(pursuit_t *self, const fitting_t *fitting, err_t *err);
/* While learning: estimates, and begins an audit if that is the shortest way. `model` may be NULL
 * for recall. `claim` proves the round's. */
int pursuit_plan(pursuit_t *self, const fitting_t *fitting, const project_model_t *model,
                 const json_t *claim, err_t *err);
/* Adds the outcome to round_publish's arguments and blobs. */
void pursuit_publish(const pursuit_t *self, json_t *args, GPtrArray *blobs);
