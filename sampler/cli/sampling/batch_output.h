/* Shows a batch, as `sample` and `round` both do. */
#pragma once

#include "cartography/base/strings.h"
#include "cartography/learn/task.h"
#include "sampler/console/command.h"

/* --output. */
extern const param_t batch_output_params[];

typedef struct {
    const json_t *options; /* the round's */
    const json_t *picks;   /* an array of objects with id, score, text and top_up */
    const char *fallback;  /* may be NULL */
    const json_t *barren;  /* from barren_describe, or NULL */
    task_t task;
    const strings_t *classes; /* for a spreadsheet's drop-down */
} shown_batch_t;

/* Fails where --output cannot be written as its name promises. For before the round. */
int batch_output_check(const args_t *args, err_t *err);
/* Prints the picks and what is worth knowing about them, and writes --output. */
int batch_output_show(const args_t *args, const shown_batch_t *batch, err_t *err);
