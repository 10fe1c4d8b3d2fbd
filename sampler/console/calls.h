/* For commands that are one call to the service. */
#pragma once

#include "sampler/console/connection.h"

/* --annotator, which an annotator's token makes needless. */
extern const param_t call_annotator_option[];

/* connection_call, with the result's keys in the order in which the operation declares them. */
json_t *call_ordered(const args_t *args, const char *op, json_t *params, err_t *err);
/* Prints that result as a record. Takes the reference to `params`. */
int call_print(const args_t *args, const char *op, json_t *params, err_t *err);
