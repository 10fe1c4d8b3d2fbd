/* The current record, sorted by its columns' roles. */
#pragma once

#include "sampler/formats/items.h"
#include "sampler/formats/read/columns.h"

typedef struct {
    span_t id, text, annotator; /* empty where absent */
    const field_t *label;       /* the last of the `labels`; NULL where there is none */
    GPtrArray *labels;          /* of field_t, by column; empty where the labels are in one */
    bool inherited, by_model;
    span_t parts[COLUMNS_MAX_JOINED]; /* of the text */
    GString *joined;
    GString *metadata; /* a JSON object, or empty */
} row_t;

row_t *row_new(void);
void row_destroy(row_t **self_p);

/* What it gives lasts until the next record is read. */
int row_fill(row_t *self, columns_t *columns, err_t *err);
