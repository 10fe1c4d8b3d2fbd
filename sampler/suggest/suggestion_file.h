/* A file of another model's labels or probabilities: a table, JSON, or the export of Label Studio
 * or Argilla. It streams. docs/suggestions.md has the layouts. */
#pragma once

#include "cartography/base/strings.h"
#include "sampler/formats/read_options.h"

typedef struct suggestion_file suggestion_file_t;

/* Columns that are named like one of `classes` hold probabilities. Borrows all. */
suggestion_file_t *suggestion_file_open(const char *path, const read_options_t *options,
                                        const strings_t *classes, strings_t *notes, err_t *err);
void suggestion_file_destroy(suggestion_file_t **self_p);

/* Borrows a suggestion as the operation `suggest` takes it. `model` is what the file calls its
 * author, or "". */
typedef int suggestion_fn(void *context, const char *model, json_t *suggestion, err_t *err);
/* One pass. Returns how many rows had no suggestion, or -1. */
int64_t suggestion_file_read(suggestion_file_t *self, suggestion_fn *take, void *context,
                             err_t *err);
