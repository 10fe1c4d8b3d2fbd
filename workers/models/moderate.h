/* Moderation: a review's sentences, each with its harshness score. The command and the service's
 * job both come here. */
#pragma once

#include "cartography/base/param.h"
#include "workers/models/trained.h"

/* threshold and high_is_harsh. */
extern const param_t moderate_params[];

/* A new array of {text, score, class, flagged, line, start, end}. Lines count from 1; start and
 * end count characters from 0. `params` were checked against moderate_params. */
json_t *moderate_review(const trained_t *trained, const char *review, const json_t *params,
                        err_t *err);
