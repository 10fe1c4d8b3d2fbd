/* What the operations of scaling tasks share. Everything here blocks: not for the loop's thread. */
#pragma once

#include "sampler/service/operation.h"
#include "sampler/studies/scaling/study.h"

extern const operation_t *const scaling_operations[];

/* The study of the call's project. */
study_t *scaling_read_study(const call_t *call, err_t *err);

/* The items that a call of bws_create names: its own, and those from another project. */
study_t *scaling_gather_items(const call_t *call, err_t *err);
json_t *scaling_create(call_t *call, err_t *err);
void scaling_judge(call_t *call);
json_t *scaling_status(call_t *call, err_t *err);

/* If the task needs tuples, adds its whole fixed design or the next adaptive batch. Any number of
 * servers may do so at once: a tuple's id follows from its number, so only the first one counts. */
int scaling_extend(const call_t *call, err_t *err);
