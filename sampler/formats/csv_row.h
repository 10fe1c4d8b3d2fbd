/* Table rows that are safe to open in a spreadsheet. */
#pragma once

#include "sampler/formats/span.h"

/* Appends one row and its line end. A cell that a spreadsheet would run as a formula gets a
 * leading apostrophe, which the readers take off again. Numbers, negative too, stay numbers. */
void csv_row_append(GString *out, const char *const *cells, size_t n, char delimiter);

/* One such cell. Unless `may_be_number`, "-5" is kept as text too. */
void csv_cell_append(GString *out, const char *value, bool may_be_number);

bool csv_cell_needs_quotes(span_t cell);
/* Whether `cell` starts with such an apostrophe. */
bool csv_cell_is_guarded(const char *cell, size_t length);
