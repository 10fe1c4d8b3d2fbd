/* Where a project stands on the way to its goal, in the numbers that cartography/certify takes. */
#pragma once

#include "cartography/certify/goal.h"
#include "sampler/scheduler/training/project_model.h"

/* The counts of rows and answers. With a `target`, also its rows that were found. */
standing_t standing_count(const pool_census_t *census, const labels_t *labels, const char *target);
/* The rows of the target among the groups of `only`, a bit for each; or of all, for NULL. */
size_t standing_found(const pool_census_t *census, const labels_t *labels, const char *target,
                      GBytes *only);
/* Sets the errors that the model expects of itself. */
int standing_add_errors(standing_t *self, const project_model_t *model, const fitting_t *fitting,
                        err_t *err);

/* A curve is an array of {answers, estimate}, and for recall `found`. */

/* Sets found_lately from it. */
void standing_add_trend(standing_t *self, const json_t *curve);
/* Adds this point. The last is replaced while it lies too near the one before. */
void curve_extend(json_t *curve, const standing_t *standing, double estimate, bool with_found);

json_t *standing_to_json(const standing_t *self);
standing_t standing_from_json(const json_t *values);
