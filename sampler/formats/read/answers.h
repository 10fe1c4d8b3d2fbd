/* The one model of labels in a file. Whatever its shape, a row holds some answers, and each is one
 * person's label. */
#pragma once

#include "sampler/formats/read/row.h"

typedef struct {
    const char *label; /* "" for none; see label.h */
    span_t annotator;  /* empty for nobody in particular */
} answer_t;

typedef struct answers answers_t;

/* Reads ahead for the file's habits, and then restarts the records. Borrows both. */
answers_t *answers_open(records_t *records, columns_t *columns, err_t *err);
void answers_destroy(answers_t **self_p);

/* Turns to a row, and says how many answers it has: one at least. */
size_t answers_count(answers_t *self, const row_t *row);
/* What it gives lasts until the next call. */
int answers_get(answers_t *self, const row_t *row, size_t i, answer_t *answer, err_t *err);
/* After the last row: adds what only the whole file shows to the parser's notes. */
void answers_end(const answers_t *self);
