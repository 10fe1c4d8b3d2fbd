/* Checks JSON parameters against param_t tables. */
#pragma once

#include "cartography/base/param.h"

#include "cartography/base/strings.h"

#include <jansson.h>

/* `tables` is a NULL-terminated array in all of these. */
const param_t *params_find(const param_t *const *tables, const char *name);

/* Converts text, as typed on a command line or in a URL, to the parameter's kind and stores it
 * in `values`. `shown` is how messages name the parameter. */
int params_add_text(json_t *values, const param_t *param, const char *text, const char *shown,
                    err_t *err);

/* Refuses unknown names, wrong kinds, values out of bounds and missing required parameters with
 * ERR_USAGE. Drops nulls and adds the defaults, in place. */
int params_check(const param_t *const *tables, json_t *values, err_t *err);

/* Copies checked values into the struct that `params` describes. Strings are borrowed. A list
 * of strings fills an array of param->max + 1, ended by NULL. */
void params_bind(const param_t *params, const json_t *values, void *settings);

/* A new object of those values that `params` names. */
json_t *params_pick(const param_t *params, const json_t *values);

/* Checked values by name. An absent one gives false, 0 or NULL. */
bool params_flag(const json_t *values, const char *name);
int64_t params_int(const json_t *values, const char *name);
double params_real(const json_t *values, const char *name);
const char *params_string(const json_t *values, const char *name);
/* A new list of the strings in an array. Empty where there is none. */
strings_t *params_strings(const json_t *values, const char *name);
