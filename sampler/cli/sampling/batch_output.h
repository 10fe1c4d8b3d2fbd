/* Shows a batch, as `sample` and `round` both do. */
#pragma once

#include "sampler/console/command.h"

/* --output. */
extern const param_t batch_output_params[];

/* `picks` is an array of objects with id, score, text and top_up. `options` are the round's,
 * and `fallback` may be NULL. Prints the picks and what is worth knowing about them, and writes
 * --output. */
int batch_output(const args_t *args, const json_t *options, const json_t *picks,
                 const char *fallback, err_t *err);
