/* Which columns of a file of suggestions hold what. */
#pragma once

#include "cartography/base/strings.h"
#include "sampler/formats/read_options.h"

/* Names of columns, each NULL where there is none. */
typedef struct {
    char *id, *text, *label, *confidence;
    char *probabilities; /* an object in one column */
    json_t *by_class;    /* a column -> the class whose probability it holds */
} suggestion_columns_t;

/* `shape` has each column, with its first value that is not blank. Fails without an id or a text,
 * and where an option names a column that is not there. */
suggestion_columns_t *suggestion_columns_new(json_t *shape, const read_options_t *options,
                                             const strings_t *classes, err_t *err);
void suggestion_columns_destroy(suggestion_columns_t **self_p);

/* A JSON number, or text such as "0.8", "0,8" or "80%". */
bool cell_number(const json_t *value, double *number);
