/* What crosses libcartal's boundary: options on the way in, and errors on the way out. */
#pragma once

#include "proto/params.h"
#include "sampler/library/cartal.h"

/* A new object from JSON text or NULL, checked against `table` unless that is NULL. */
json_t *boundary_parse(const char *text, const param_t *table, err_t *err);
/* Returns `result`, and copies the error out where that is NULL. `error` may be NULL. */
void *boundary_return(void *result, const err_t *err, cartal_error_t *error);
