/* Sends jobs whose inputs no message can carry, such as many long labeled texts. The largest stay
 * here, and the worker fetches them: see workers/jobs/parcels.h. */
#pragma once

#include "sampler/scheduler/training/workshop.h"

/* dispatcher_run and dispatcher_spread, for a request from pool_view_request. */
message_t *parcels_run(workshop_t *workshop, const job_request_t *request, err_t *err);
int parcels_spread(workshop_t *workshop, const job_request_t *request, const spread_t *spread,
                   err_t *err);

/* A piece of a parcel whose job has not ended. */
GBytes *parcels_piece(workshop_t *workshop, const char *project, const char *name, size_t piece,
                      err_t *err);
