/* An xlsx workbook of one sheet, for people to fill in. Unlike in a CSV file, text stays text when
 * they open it: 007 keeps its zeros, and =1+1 is no formula. */
#pragma once

#include "cartography/base/strings.h"

#include <stdio.h>

typedef struct sheet sheet_t;

typedef struct {
    const char *text;
    bool number;
} sheet_cell_t;

/* What a column's cells offer as a drop-down. People may type other values too. */
typedef struct {
    size_t column;
    const strings_t *values; /* or NULL, for the values of the row's first `n_of_row` cells */
    size_t n_of_row;
    const char *advice; /* shown beside the cell, where several values are allowed; or NULL */
} sheet_choices_t;

sheet_t *sheet_new(err_t *err);
void sheet_destroy(sheet_t **self_p);

/* Before the first row. A wide column wraps its text. */
void sheet_set_column(sheet_t *self, size_t column, bool wide, bool numbers);
/* The first row is the header. Fails past what a spreadsheet holds. */
int sheet_add_row(sheet_t *self, const sheet_cell_t *cells, size_t n, err_t *err);
/* After the last row. At most one call may have `values`. */
void sheet_offer(sheet_t *self, const sheet_choices_t *choices);
int sheet_finish(sheet_t *self, FILE *out, err_t *err);
